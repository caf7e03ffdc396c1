/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Resolves the call chain that the kernel recorded with a sample, and finds its call path. */
#pragma once

#include "base/vector.h"
#include "session/sample.h"

#define LOCATION_CACHE_SIZE 8192

struct cached_location {
	uint64_t ip;
	uint64_t generation; /* of the address space in which @location holds; 0 for none */
	struct location location;
	const struct unwind_rule
		*rule; /* of @location; NULL if it has none, or was not needed yet */
};

/* All zeros is a new one. */
struct call_chain {
	VECTOR(struct chain_frame) frames; /* of the last sample, leaf first */
	/* Chains repeat the same few addresses. This is direct-mapped, and for the host only. */
	struct cached_location cache[ADDRESS_KERNEL + 1][LOCATION_CACHE_SIZE];
};

void call_chain__free(struct call_chain *chain);

/* Sets the sample's chain, which is valid until the next call. */
int call_chain__resolve(struct call_chain *chain, struct sample *sample);
/*
 * Then adds the frames of the sample's stack dump, if it has one of an x86-64 thread.
 * Sets *@is_cut if the dump was too small to hold them all.
 */
int call_chain__unwind(struct call_chain *chain, struct sample *sample, bool *is_cut);
/*
 * Finds or adds the path of a sample: the first @depth frames of its chain, and the
 * function that it was taken in. NULL when out of memory.
 */
struct call_path *call_chain__find_path(struct call_tree *tree, const struct sample *sample,
					size_t depth);
/* Adds the sample's period to the call sites along @path, which the function above gave. */
int call_chain__charge_sites(struct call_tree *tree, const struct sample *sample, size_t depth,
			     struct call_path *path);
