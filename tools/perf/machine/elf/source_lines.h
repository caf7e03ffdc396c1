/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lines and inlined functions, from DWARF. Only one thread may use an instance at a time. */
#pragma once

#include <stdint.h>

struct elf_file;
struct search_paths;
struct source_lines;

struct source_line {
	const char *file; /* valid text that lasts until source_lines__delete(); NULL if unknown */
	unsigned int line;
};

/* One place where the compiler put the code of a function in place of a call to it. */
struct inlined_copy {
	const struct inlined_copy *parent; /* the copy that it lies in; NULL if it is in none */
	const char *name; /* demangled, valid text; perf and addr2line show this one */
	const char *qualified_name; /* the same, with its scopes even if it has no linkage name */
	const char *linkage_name; /* bytes; NULL if it has none */
	struct source_line call, definition;
	uint64_t entry; /* the address in the file at which it is entered; 0 if unknown */
};

/* Opens @file again, so that it shares nothing with other threads. NULL if it has no DWARF. */
struct source_lines *source_lines__new(const struct search_paths *paths,
				       const struct elf_file *file);
void source_lines__delete(struct source_lines *lines);

struct source_line source_lines__at(struct source_lines *lines, uint64_t address);
/* The innermost copy that the instruction at @address belongs to, or NULL. */
const struct inlined_copy *source_lines__inlined_at(struct source_lines *lines, uint64_t address);
/* Where the function that starts at @address is defined. */
struct source_line source_lines__of_function(struct source_lines *lines, uint64_t address);
