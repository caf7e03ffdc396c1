/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The mappings of one process, or of the kernel.
 *
 * Most forks are followed by an exec, so a child shares its parent's set of
 * mappings until one of them changes it. Anonymous code belongs to the process
 * even then: its mappings name no dso, and stand for @anonymous of the space.
 *
 * A patch is a poke into the code of a file. It changes only the process's own
 * copy, so the space holds it and the dso does not. A child inherits it, and it
 * lasts until that memory is mapped again.
 *
 * Moved text is code of a file that the process has copied to anonymous memory at
 * the same address, usually to get huge pages. It keeps the file's names.
 */
#pragma once

#include "machine/dso_table.h"

/* All zeros is an empty one. */
struct address_space {
	struct map_set *maps; /* NULL while there are none */
	struct dso_state *anonymous; /* NULL until anonymous code is mapped or written */
	struct pokes *patches; /* by address in the process; always NULL in the kernel's space */
	struct range
		program_text; /* the first code of a file since exec; empty if none, or replaced */
	bool is_32_bit; /* its vdso lies below 4 GiB */
	int32_t pid;
	uint64_t number; /* from 1, unique in the machine; 0 for the kernel's */
	uint64_t changes; /* how often code was unmapped, replaced or overwritten */
};

/* The functions that return int give 0 or -ENOMEM. */

/* Makes @space a copy of @parent, as a fork does. */
int address_space__inherit(struct address_space *space, struct dso_table *dsos,
			   const struct address_space *parent);
void address_space__clear(struct address_space *space);

/* Replaces whatever @mapping overlaps, and sets *@dso to the dso that it maps. */
int address_space__map(struct address_space *space, struct dso_table *dsos,
		       const struct mapping *mapping, struct dso **dso);
int address_space__poke(struct address_space *space, struct dso_table *dsos, uint64_t address,
			const uint8_t *bytes, size_t size);

/* Does nothing if a file's code is at that address. With @with_code it also writes the bytes. */
int address_space__add_jit_function(struct address_space *space, struct dso_table *dsos,
				    const struct jit_function *function, bool with_code);

/* For the kernel's space: code that has a name but no file, such as a BPF program. */
int address_space__add_symbol(struct address_space *space, struct dso_table *dsos, uint64_t address,
			      uint32_t size, const char *name);
int address_space__remove_symbol(struct address_space *space, uint64_t address);

/* These return false if nothing is mapped at @ip. */
bool address_space__find_mapping(const struct address_space *space, uint64_t ip,
				 struct mapping *found);
bool address_space__resolve(const struct address_space *space, uint64_t ip,
			    struct location *location, uint64_t *map_end);
