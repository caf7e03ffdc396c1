/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The call frame information of an x86-64 file: for each instruction, how to find the
 * registers of its caller. libdw reads it, which is slow, so each rule is kept.
 * Only one thread may use a table at a time.
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/hash.h"
#include "machine/elf/elf_file.h"
#include "machine/elf/unwind_rule.h"

/* All zeros is a new one. */
struct unwind_table {
	struct hash
		rules; /* (address, 0) -> struct unwind_rule; its CFA is empty if there is none */
	struct arena arena;
	bool tried_debug_frame;
	struct elf_file file; /* the one that has a .debug_frame; closed if none does */
	Dwarf *dwarf; /* of @file, or NULL */
};

struct unwind_sources {
	Dwarf_CFI *eh_frame; /* or NULL */
	/* Go and some embedded code have a .debug_frame instead, in one of these. */
	const struct elf_file *binary, *debug;
};

/* NULL if there is no rule for @address. It lasts until the table is freed. */
const struct unwind_rule *unwind_table__find(struct unwind_table *table,
					     const struct unwind_sources *sources,
					     uint64_t address);
void unwind_table__free(struct unwind_table *table);
