// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/hash.h"

#include <errno.h>
#include <stdlib.h>

#include "base/macros.h"

uint64_t hash__bytes(const void *bytes, size_t size)
{
	uint64_t mixed = size;

	for (size_t i = 0; i < size; i++)
		mixed = hash__mix(mixed, ((const uint8_t *)bytes)[i]);
	return mixed;
}

/* The slot that holds the key, or the empty one where it belongs. */
static struct hash_slot *probe(const struct hash *hash, uint64_t first, uint64_t second)
{
	for (size_t at = hash__mix(first, second);; at++) {
		struct hash_slot *slot = &hash->slots[at & (hash->capacity - 1)];

		if (!slot->value || (slot->first == first && slot->second == second))
			return slot;
	}
}

static int grow(struct hash *hash)
{
	struct hash grown = { .count = hash->count, .capacity = max(hash->capacity * 2, 16) };

	grown.slots = calloc(grown.capacity, sizeof(*grown.slots));
	if (!grown.slots)
		return -ENOMEM;
	hash__for_each(slot, hash)
		*probe(&grown, slot->first, slot->second) = *slot;
	free(hash->slots);
	*hash = grown;
	return 0;
}

void *hash__find(const struct hash *hash, uint64_t first, uint64_t second)
{
	return hash->count ? probe(hash, first, second)->value : NULL;
}

int hash__put(struct hash *hash, uint64_t first, uint64_t second, void *value)
{
	struct hash_slot *slot;

	if (hash->count * 3 >= hash->capacity * 2 && grow(hash))
		return -ENOMEM;
	slot = probe(hash, first, second);
	hash->count += !slot->value;
	*slot = (struct hash_slot){ first, second, value };
	return 0;
}

void *hash__find_or_add(struct hash *hash, uint64_t first, uint64_t second, struct arena *arena,
			size_t size)
{
	void *value = hash__find(hash, first, second);

	if (value)
		return value;
	value = arena__alloc(arena, size);
	return value && !hash__put(hash, first, second, value) ? value : NULL;
}

void *hash__remove(struct hash *hash, uint64_t first, uint64_t second)
{
	struct hash_slot *slot = hash->count ? probe(hash, first, second) : NULL;
	void *value = slot ? slot->value : NULL;

	if (!value)
		return NULL;
	slot->value = NULL;
	hash->count--;
	/* The keys that follow may have probed past the slot that is now empty. */
	for (size_t at = slot - hash->slots + 1;; at++) {
		struct hash_slot *next = &hash->slots[at & (hash->capacity - 1)], moved = *next;

		if (!moved.value)
			return value;
		next->value = NULL;
		*probe(hash, moved.first, moved.second) = moved;
	}
}

void hash__free(struct hash *hash)
{
	free(hash->slots);
	*hash = (struct hash){ 0 };
}
