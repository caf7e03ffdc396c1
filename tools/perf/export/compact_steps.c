// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/compact_steps.h"

#include <assert.h>
#include <string.h>

#define LEAST_BITS 14
#define MOST_BITS 19
/* A collision costs a mispredicted branch each time that it is met, so the table stays sparse. */
#define SLOTS_PER_ENTRY 8

/* Forgets every entry, and makes the table @bits large. */
static int step_cache__reset(struct step_cache *cache, unsigned int bits)
{
	cache->count = 0;
	if (cache->slots && bits == cache->bits) {
		memset(cache->slots, 0, sizeof(*cache->slots) << bits);
		return 0;
	}
	free(cache->slots);
	cache->slots = calloc(1UL << bits, sizeof(*cache->slots));
	cache->bits = bits;
	return cache->slots ? 0 : -ENOMEM;
}

static inline uint64_t bytes_of(const struct step *step)
{
	uint64_t bytes;

	_Static_assert(sizeof(*step) == sizeof(bytes), "a step is compared as one word");
	memcpy(&bytes, step, sizeof(bytes));
	return bytes;
}

/* The slot that has the step, or else the free one where it would go. */
static inline struct cached_step *find_slot(struct cached_step *slots, unsigned int bits,
					    uint64_t step, uint32_t origin)
{
	size_t at = (step + ((uint64_t)origin << 20)) * 0x9e3779b97f4a7c15ULL >> (64 - bits);

	while (unlikely(slots[at].step != step || slots[at].origin != origin) && slots[at].origin)
		at = (at + 1) & ((1UL << bits) - 1);
	return &slots[at];
}

/* Adds the steps from @first on to the stripe, while the cache has them. Returns where it stopped. */
static size_t add_known_steps(const struct step_cache *cache, struct sample_builder *builder,
			      const struct branch_rows *rows, size_t first, size_t end)
{
	uint16_t *next = builder->samples.rows.items + builder->samples.rows.count;
	struct cached_step *slots = cache->slots;
	const struct step *steps = rows->steps;
	uint32_t origin = rows->origin;
	unsigned int bits = cache->bits;
	size_t i;

	for (i = first; i < end; i++) {
		const struct cached_step *slot = find_slot(slots, bits, bytes_of(&steps[i]),
							   origin);

		if (unlikely(!slot->origin))
			break;
		*next++ = slot->template;
	}
	builder->samples.rows.count += i - first;
	return i;
}

static int add_new_step(struct step_cache *cache, struct sample_builder *builder,
			const struct branch_rows *rows, size_t index)
{
	uint64_t step = bytes_of(&rows->steps[index]);
	struct sample_row row = { 0 };
	int template;

	branch_rows__fill(rows, rows->steps[index], &row);
	template = sample_builder__template(builder, &row);
	if (template <0)
		return template;
	builder->samples.rows.items[builder->samples.rows.count++] = template;
	if (cache->count == (1UL << cache->bits) / SLOTS_PER_ENTRY &&
	    step_cache__reset(cache, min(cache->bits + 1, MOST_BITS)))
		return -ENOMEM;
	*find_slot(cache->slots, cache->bits, step,
		   rows->origin) = (struct cached_step){ step, rows->origin, template };
	cache->count++;
	return 0;
}

/* Drops the entries if the stripe or the edges are no longer those that they describe. */
static int step_cache__validate(struct step_cache *cache, const struct sample_builder *builder,
				const struct branch_rows *rows)
{
	if (likely(cache->generation == builder->generation &&
		   cache->edge_epoch == rows->edge_epoch && cache->slots))
		return 0;
	cache->generation = builder->generation;
	cache->edge_epoch = rows->edge_epoch;
	return step_cache__reset(cache, max(cache->bits, LEAST_BITS));
}

/* Adds steps from *@next on until @end, or until the stripe is full. It adds at least one. */
static int fill_stripe(struct step_cache *cache, struct sample_builder *builder,
		       const struct branch_rows *rows, size_t *next, size_t end)
{
	int err = 0;

	end = min(end, *next + MAX_STRIPE_SAMPLES - builder->samples.rows.count);
	do {
		*next = add_known_steps(cache, builder, rows, *next, end);
		if (*next < end)
			err = add_new_step(cache, builder, rows, (*next)++);
	} while (!err && *next < end && !sample_builder__is_full(builder));
	return err;
}

/* The steps from @next up to @end, which all have this time and these cycles. */
static int add_span(struct step_cache *cache, struct compact_writer *writer,
		    const struct branch_rows *rows, size_t next, size_t end, struct tick tick)
{
	while (next < end) {
		struct sample_builder *builder;
		int err = compact_writer__sample_builder(writer, &builder);

		if (err)
			return err;
		err = step_cache__validate(cache, builder, rows) ?:
			      sample_builder__stamp(builder, rows->first_id + (int64_t)next,
						    (int64_t)tick.time, tick.cycles);
		if (!err)
			err = fill_stripe(cache, builder, rows, &next, end);
		if (err)
			return err;
	}
	return 0;
}

int compact_steps__add(struct step_cache *cache, struct compact_writer *writer,
		       const struct branch_rows *rows)
{
	int err = 0;

	assert(rows->origin && rows->origin <= UINT32_MAX);
	for (size_t i = 0; i < rows->tick_count && !err; i++) {
		struct tick tick = rows->ticks[i];
		size_t end = i + 1 < rows->tick_count ? rows->ticks[i + 1].index : rows->count;
		size_t next = tick.index;

		/* The cycles are those of the first step alone. */
		if (tick.cycles && next < end) {
			err = add_span(cache, writer, rows, next, next + 1, tick);
			next++;
			tick.cycles = 0;
		}
		if (!err)
			err = add_span(cache, writer, rows, next, end, tick);
	}
	return err;
}

void step_cache__free(struct step_cache *cache)
{
	free(cache->slots);
	*cache = (struct step_cache){ 0 };
}
