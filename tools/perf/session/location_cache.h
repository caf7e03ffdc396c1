/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Call chains come back to the same few addresses, which this resolves once. */
#pragma once

#include "base/hash.h"
#include "machine/machine.h"

#define LOCATION_CACHE_SIZE 8192

struct cached_location {
	uint64_t ip, generation;
	struct location location;
};

/* All zeros is an empty one. It serves one machine, and one kind of address. */
struct location_cache {
	struct cached_location slots[LOCATION_CACHE_SIZE];
};

static inline struct location location_cache__resolve(struct location_cache *cache,
						      const struct thread *thread,
						      uint64_t generation, enum address_kind kind,
						      uint64_t ip)
{
	struct cached_location *slot =
		&cache->slots[hash__mix(ip, generation) % LOCATION_CACHE_SIZE];

	if (likely(slot->ip == ip && slot->generation == generation))
		return slot->location;
	slot->ip = ip;
	slot->location = thread__resolve(thread, kind, ip, NULL);
	/* A new mapping over nothing does not change the generation. */
	slot->generation = slot->location.symbol ? generation : 0;
	return slot->location;
}
