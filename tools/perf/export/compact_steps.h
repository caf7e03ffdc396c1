/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Adds batches of branches to a compact database without making a row for each.
 * A cache knows the template (see compact/format/sample_stripe.h) of every step
 * that the current stripe has had. Only a new step becomes a row.
 */
#pragma once

#include "compact/write/writer.h"
#include "export/sink.h"

struct cached_step {
	uint64_t step; /* the bytes of a struct step */
	uint32_t origin; /* 0 in a free slot */
	uint32_t template;
};

/* All zeros is an empty one. */
struct step_cache {
	struct cached_step *slots; /* a hash table with linear probing; NULL until first used */
	unsigned int bits; /* it has 2 to this power slots */
	size_t count;
	/*
	 * A step that had each template, or zeros; and zeros after the last. Most steps have
	 * the template after that of the step before, which one comparison with this finds.
	 */
	VECTOR(uint64_t) by_template;
	VECTOR(uint32_t) template_origins; /* of those steps */
	uint32_t only_origin; /* of all of them; 0 if they differ */
	/* The entries are valid while these stay the same. */
	uint64_t generation;
	uint32_t edge_epoch;
};

int compact_steps__add(struct step_cache *cache, struct compact_writer *writer,
		       const struct branch_rows *rows);
void step_cache__free(struct step_cache *cache);
