/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A hash table for the decoders' inner loops. It remembers what a step of the walk
 * gave. Unlike base/hash.h, its lookup is inline and its values are in the slots.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/macros.h"

struct memo_key {
	uint64_t ip, first, second;
};

struct memo_slot {
	struct memo_key key;
	uint32_t edge, node; /* both are 0 in a free slot */
};

struct memo {
	struct memo_slot *slots; /* at most a quarter are in use, so most lookups read one */
	size_t count;
	size_t mask; /* the number of slots, less one */
};

/* These return 0 or -ENOMEM. */
int memo__init(struct memo *memo);
int memo__put(struct memo *memo, struct memo_slot slot);
void memo__free(struct memo *memo);

/* The key's slot, or else a free one. */
static inline struct memo_slot *memo__find(const struct memo *memo, struct memo_key key)
{
	uint64_t mixed = key.ip * 0x9e3779b97f4a7c15ULL + key.first * 0xc2b2ae3d27d4eb4fULL +
			 key.second * 0x165667b19e3779f9ULL;

	for (size_t index = mixed >> 32;; index++) {
		struct memo_slot *slot = &memo->slots[index & memo->mask];

		if (likely(slot->key.ip == key.ip && slot->key.first == key.first &&
			   slot->key.second == key.second))
			return slot;
		if (!(slot->edge | slot->node))
			return slot;
	}
}

static inline size_t memo__size(const struct memo *memo)
{
	return (memo->mask + 1) * sizeof(*memo->slots);
}
