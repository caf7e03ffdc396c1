/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files and lines from DWARF. Only one thread may use a struct source_lines at a time. */
#pragma once

#include <stdint.h>

struct elf_file;
struct search_paths;
struct source_lines;

struct source_line {
	const char *file; /* valid text that lasts until source_lines__delete(); NULL if unknown */
	unsigned int line;
};

/* Opens @file again, so that it shares nothing with other threads. NULL if it has no DWARF. */
struct source_lines *source_lines__new(const struct search_paths *paths,
				       const struct elf_file *file);
void source_lines__delete(struct source_lines *lines);

struct source_line source_lines__at(struct source_lines *lines, uint64_t address);
/* Where the function that starts at @address is defined. */
struct source_line source_lines__of_function(struct source_lines *lines, uint64_t address);
