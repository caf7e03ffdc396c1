// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/memo.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_SLOT_COUNT 64
#define SLOTS_PER_ENTRY 4

static int allocate(struct memo *memo, size_t slot_count)
{
	size_t size = slot_count * sizeof(*memo->slots);

	/* Aligned, so that no slot lies in two cache lines. */
	*memo = (struct memo){ .slots = aligned_alloc(sizeof(*memo->slots), size),
			       .mask = slot_count - 1 };
	if (!memo->slots)
		return -ENOMEM;
	memset(memo->slots, 0, size);
	return 0;
}

int memo__init(struct memo *memo)
{
	return allocate(memo, FIRST_SLOT_COUNT);
}

static int grow(struct memo *memo)
{
	struct memo larger;
	int err = allocate(&larger, 2 * (memo->mask + 1));

	if (err)
		return err;
	for (const struct memo_slot *slot = memo->slots; slot <= memo->slots + memo->mask; slot++)
		if (slot->edge | slot->node)
			*memo__find(&larger, slot->key) = *slot;
	larger.count = memo->count;
	memo__free(memo);
	*memo = larger;
	return 0;
}

int memo__put(struct memo *memo, struct memo_slot slot)
{
	struct memo_slot *place;

	if (memo->count * SLOTS_PER_ENTRY > memo->mask && grow(memo))
		return -ENOMEM;
	place = memo__find(memo, slot.key);
	memo->count += !(place->edge | place->node);
	*place = slot;
	return 0;
}

void memo__free(struct memo *memo)
{
	free(memo->slots);
}
