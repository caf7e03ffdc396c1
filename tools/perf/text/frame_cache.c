// SPDX-License-Identifier: GPL-2.0-or-later
#include "text/frame_cache.h"

#include <stdlib.h>

#include "base/hash.h"

static bool is_same(const struct frame_key *a, const struct frame_key *b)
{
	return a->frame.ip == b->frame.ip && a->frame.location.symbol == b->frame.location.symbol &&
	       a->frame.location.offset == b->frame.location.offset &&
	       a->frame.follows_call == b->frame.follows_call && a->event == b->event &&
	       a->is_unwound == b->is_unwound;
}

struct frame_text *frame_cache__slot(struct frame_cache *cache, const struct frame_key *key)
{
	struct frame_text *slot;

	if (!cache->slots)
		cache->slots = calloc(FRAME_CACHE_SIZE, sizeof(*cache->slots));
	if (!cache->slots)
		return NULL;
	slot = &cache->slots[hash__mix(key->frame.ip, (uintptr_t)key->event) % FRAME_CACHE_SIZE];
	if (!is_same(&slot->key, key)) {
		free(slot->text);
		*slot = (struct frame_text){ .key = *key };
	}
	return slot;
}

void frame_cache__free(struct frame_cache *cache)
{
	for (size_t i = 0; cache->slots && i < FRAME_CACHE_SIZE; i++)
		free(cache->slots[i].text);
	free(cache->slots);
}
