/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The mappings of one process, or of the kernel.
 *
 * Most forks are followed by an exec, so a child shares its parent's set of
 * mappings until one of them changes it. Anonymous code belongs to the process
 * even then: its mappings name no dso, and stand for @anonymous of the space.
 */
#pragma once

#include "machine/dso_table.h"

/* All zeros is an empty one. */
struct address_space {
	struct map_set *maps; /* NULL while there are none */
	struct dso_state *anonymous; /* NULL until anonymous code is mapped or written */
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
/* @kernel is the kernel's space, whose changes count for every process. */
int address_space__poke(struct address_space *space, struct address_space *kernel,
			struct dso_table *dsos, uint64_t address, const uint8_t *bytes,
			size_t size);

/* For the kernel's space: code that has a name but no file, such as a BPF program. */
int address_space__add_symbol(struct address_space *space, struct dso_table *dsos, uint64_t address,
			      uint32_t size, const char *name);
int address_space__remove_symbol(struct address_space *space, uint64_t address);

/* These return false if nothing is mapped at @ip. */
bool address_space__find_mapping(const struct address_space *space, uint64_t ip,
				 struct mapping *found);
bool address_space__resolve(const struct address_space *space, uint64_t ip,
			    struct location *location, uint64_t *map_end);
