/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A hash map from a pair of integers to a pointer other than NULL. All zeros is an empty one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

struct hash_slot {
	uint64_t first, second;
	void *value; /* NULL in an empty slot */
};

struct hash {
	struct hash_slot *slots; /* open addressing, with linear probing */
	size_t count; /* of keys; at most two thirds of @capacity, plus one */
	size_t capacity; /* 0, or a power of two */
};

static inline uint64_t hash__mix(uint64_t first, uint64_t second)
{
	uint64_t mixed = (first ^ second * 0xc2b2ae3d27d4eb4fULL) * 0x9e3779b97f4a7c15ULL;

	return mixed ^ mixed >> 32;
}

uint64_t hash__bytes(const void *bytes, size_t size);

void *hash__find(const struct hash *hash, uint64_t first, uint64_t second);
/* Adds or replaces: 0 or -ENOMEM. */
int hash__put(struct hash *hash, uint64_t first, uint64_t second, void *value);
/* A new value is @size zeros from @arena. NULL when out of memory. */
void *hash__find_or_add(struct hash *hash, uint64_t first, uint64_t second, struct arena *arena,
			size_t size);
/* Returns the value that was there, or NULL. */
void *hash__remove(struct hash *hash, uint64_t first, uint64_t second);
void hash__free(struct hash *hash);

/* The order depends on the keys: with pointers among them it differs from run to run. */
#define hash__for_each(slot, hash)                                    \
	for (struct hash_slot *slot = (hash)->slots;                  \
	     slot && slot < (hash)->slots + (hash)->capacity; slot++) \
		if (slot->value)
