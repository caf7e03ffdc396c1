/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Go's runtime needs the name, file and line of each function for its stack
 * traces, so even a stripped Go program has them, in .gopclntab.
 */
#pragma once

#include "base/hash.h"
#include "machine/elf/elf_file.h"
#include "machine/elf/source_lines.h"
#include "machine/elf/symbol_table.h"

/* All zeros is the table of a file that has none. Each cursor reaches to the table's end. */
struct go_table {
	uint64_t function_count;
	uint64_t text; /* what the entries' addresses are relative to */
	size_t entry_size; /* of an address or an offset in @functions */
	uint8_t instruction_unit; /* steps of the address are multiples of it */
	struct cursor functions, names, units, files, programs;
	struct hash paths; /* valid text, by offset in @files */
	struct arena arena;
};

/* Understands Go 1.16 and later. @file must outlast the table. */
void go_table__load(struct go_table *table, const struct elf_file *file);
void go_table__free(struct go_table *table);

/* 0 or -ENOMEM. */
int go_table__add_symbols(const struct go_table *table, struct symbol_table *symbols);
/* Only one thread may call this at a time. */
struct source_line go_table__line(struct go_table *table, uint64_t address);
