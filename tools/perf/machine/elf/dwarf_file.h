/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The DWARF of one file, by compilation unit. A trace touches few of a library's
 * units, so nothing is read before it is asked for. Only one thread may use a
 * struct dwarf_file at a time.
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/hash.h"
#include "base/ranges.h"
#include "machine/elf/locate.h"

struct dwarf_unit {
	Dwarf_Die die; /* it has the line table */
	bool has_tree; /* @tree is valid */
	Dwarf_Die
		tree; /* the parent of its functions: @die, or with split DWARF that in the .dwo */
};

/* All zeros is a closed one. */
struct dwarf_file {
	struct elf_file file;
	Dwarf *dwarf;
	struct elf_file shared_file; /* where dwz moved the common parts; closed if there is none */
	Dwarf *shared; /* of @shared_file, or NULL */
	struct ranges unit_ranges; /* the bias is the offset of the unit's DIE */
	bool warned_of_dwo;
	bool has_unit_ranges; /* it has been filled */
	struct hash units; /* struct dwarf_unit, by the offset of its DIE */
	struct hash paths; /* text, by libdw's pointers to the name and the unit */
	struct hash paths_by_text; /* the same, by the hash of the text */
	struct arena arena;
};

/* Opens @file again, so that it shares nothing with other threads. False if it has no DWARF. */
bool dwarf_file__open(struct dwarf_file *dwarf, const struct search_paths *paths,
		      const struct elf_file *file);
/* The same, with the sections that lines do not need, such as location lists. It is slower. */
bool dwarf_file__open_whole(struct dwarf_file *dwarf, const struct search_paths *paths,
			    const struct elf_file *file);
void dwarf_file__close(struct dwarf_file *dwarf);

/* The unit with the code at @address, or NULL. */
struct dwarf_unit *dwarf_file__unit(struct dwarf_file *dwarf, uint64_t address);
/* The DIE whose children are the unit's functions. Warns if that should be in a missing .dwo. */
Dwarf_Die *dwarf_file__tree(struct dwarf_file *dwarf, struct dwarf_unit *unit);

/* These give NULL, or valid text that lasts until closing. Equal paths are one pointer. */

/* The whole path of a file that the line table of @unit calls @name. */
const char *dwarf_file__path(struct dwarf_file *dwarf, Dwarf_Die *unit, const char *name);
/* The file that an attribute such as DW_AT_decl_file names. @die is in the tree of @unit. */
const char *dwarf_file__attribute_path(struct dwarf_file *dwarf, struct dwarf_unit *unit,
				       Dwarf_Die *die, unsigned int name);
