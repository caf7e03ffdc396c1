// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/compact_steps.h"

#include <assert.h>
#include <string.h>

#define LEAST_BITS 14
#define MOST_BITS 19
/* A collision costs a mispredicted branch each time that it is met, so the table stays sparse. */
#define SLOTS_PER_ENTRY 8

_Static_assert((int)MARK_OPENS == ROW_OPENS && (int)MARK_AFTER_STUB == ROW_AFTER_STUB &&
		       (int)MARK_TAIL_CALL == ROW_TAIL_CALL,
	       "a step's mark is stored as it is");

/* Forgets every entry, and makes the table @bits large. */
static int step_cache__reset(struct step_cache *cache, unsigned int bits)
{
	/* The pages that a smaller table does not use are never touched. */
	if (!cache->slots)
		cache->slots = malloc(sizeof(*cache->slots) << MOST_BITS);
	if (!cache->slots)
		return -ENOMEM;
	memset(cache->slots, 0, sizeof(*cache->slots) << bits);
	cache->bits = bits;
	cache->count = 0;
	return 0;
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

/* Adds the steps from @first on, for as long as the cache has them. Returns where it stopped. */
static inline __attribute__((always_inline)) size_t add_known_steps(const struct step_cache *cache,
								    struct sample_rows *samples,
								    const struct branch_rows *rows,
								    size_t first,
								    bool has_one_origin)
{
	struct template_span *span = samples->spans.items + samples->spans.count;
	const uint64_t *by_template = cache->by_template.items;
	const uint32_t *origins = cache->template_origins.items;
	size_t end = rows->count, row_offset = samples->rows - first, i = first;
	struct cached_step *slots = cache->slots;
	const struct step *steps = rows->steps;
	uint32_t origin = rows->origin;
	unsigned int bits = cache->bits;

	while (i < end) {
		const struct cached_step *next = find_slot(slots, bits, bytes_of(&steps[i]),
							   origin);
		size_t number = next->template;

		if (unlikely(!next->origin))
			break;
		*span++ = (struct template_span){ row_offset + i, next->template };
		do
			number++;
		while (++i < end && by_template[number] == bytes_of(&steps[i]) &&
		       (has_one_origin || origins[number] == origin));
	}
	samples->spans.count = span - samples->spans.items;
	samples->rows = row_offset + i;
	return i;
}

/* Makes by_template reach past the template @number. */
static int step_cache__cover(struct step_cache *cache, size_t number)
{
	while (cache->by_template.count < number + 2)
		if (vector__push(&cache->by_template, 0) ||
		    vector__push(&cache->template_origins, 0))
			return -ENOMEM;
	return 0;
}

static int step_cache__learn(struct step_cache *cache, struct sample_builder *builder,
			     const struct branch_rows *rows, struct step step)
{
	struct cached_step entry = { .step = bytes_of(&step), .origin = rows->origin };
	struct sample_row row = { 0 };
	int template;

	branch_rows__fill(rows, step, &row);
	template = sample_builder__template(builder, &row, step__mark(step));
	if (!cache->by_template.count)
		cache->only_origin = entry.origin;
	else if (cache->only_origin != entry.origin)
		cache->only_origin = 0;
	if (template <0 || step_cache__cover(cache, template))
		return -ENOMEM;
	if (cache->count == (1UL << cache->bits) / SLOTS_PER_ENTRY &&
	    step_cache__reset(cache, min(cache->bits + 1, MOST_BITS)))
		return -ENOMEM;
	entry.template = template;
	cache->by_template.items[template] = entry.step;
	cache->template_origins.items[template] = entry.origin;
	*find_slot(cache->slots, cache->bits, entry.step, entry.origin) = entry;
	cache->count++;
	return 0;
}

/* Drops the entries if the stripe or the edges are no longer those that they describe. */
static int step_cache__validate(struct step_cache *cache, const struct sample_builder *builder,
				const struct branch_rows *rows)
{
	unsigned int bits = LEAST_BITS;

	if (likely(cache->generation == builder->generation &&
		   cache->edge_epoch == rows->edge_epoch && cache->slots))
		return 0;
	cache->generation = builder->generation;
	cache->edge_epoch = rows->edge_epoch;
	cache->by_template.count = cache->template_origins.count = 0;
	/* Clearing a large table is slow, so it shrinks again once the program needs less. */
	while (bits < MOST_BITS && (1UL << bits) / SLOTS_PER_ENTRY < cache->count * 5 / 4)
		bits++;
	return step_cache__reset(cache, bits);
}

static int add_steps(struct step_cache *cache, struct sample_builder *builder,
		     const struct branch_rows *rows)
{
	size_t next = 0;
	int err = 0;

	while (!err) {
		/* Each case gets its own copy of the loop. */
		next = cache->only_origin == rows->origin ?
			       add_known_steps(cache, &builder->samples, rows, next, true) :
			       add_known_steps(cache, &builder->samples, rows, next, false);
		if (next == rows->count)
			break;
		err = step_cache__learn(cache, builder, rows, rows->steps[next]);
	}
	return err;
}

static int add_stamps(struct sample_builder *builder, const struct branch_rows *rows)
{
	size_t first_row = builder->samples.rows;
	int err = 0;

	for (size_t i = 0; i < rows->tick_count && !err; i++) {
		const struct tick *tick = &rows->ticks[i];
		size_t end = i + 1 < rows->tick_count ? tick[1].index : rows->count;
		struct sample_stamp stamp = { (int64_t)(first_row + tick->index),
					      rows->first_id - (int64_t)first_row,
					      (int64_t)tick->time, tick->cycles };

		err = sample_builder__stamp(builder, &stamp);
		/* The cycles are those of the first step alone. */
		if (!err && tick->cycles && tick->index + 1 < end) {
			stamp.row++;
			stamp.cycles = 0;
			err = sample_builder__stamp(builder, &stamp);
		}
	}
	return err;
}

static int add_segments(struct sample_rows *samples, const struct branch_rows *rows)
{
	const struct tick *tick = rows->ticks, *last_tick = tick + rows->tick_count - 1;
	struct implied_bounds *bounds = &samples->implied;

	for (size_t i = 0; i < rows->segment_count && rows->segments[i].implied; i++) {
		const struct segment *segment = &rows->segments[i];
		const struct stack_position *start = &segment->start, *end = &segment->end;
		struct call_segment stored = {
			.row = (int64_t)(samples->rows + segment->first_step),
			.last_call = (int64_t)start->last_call,
			.top_call = (int64_t)start->top_call,
		};

		while (tick < last_tick && tick[1].index <= segment->first_step)
			tick++;
		if (start->time > tick->time)
			stored.least_time = (int64_t)start->time;
		if (vector__push(&samples->segments, stored))
			return -ENOMEM;
		bounds->calls += segment->implied;
		bounds->last_call = (int64_t)end->last_call;
		bounds->most_branches = max(bounds->most_branches,
					    (int64_t)(end->branches - start->branches));
		bounds->most_insns = max(bounds->most_insns, (int64_t)(end->insns - start->insns));
	}
	return 0;
}

int compact_steps__add(struct step_cache *cache, struct compact_writer *writer,
		       const struct branch_rows *rows)
{
	struct sample_builder *builder;
	/* A segment cannot go on in the next stripe, so the whole batch goes into one. */
	int err = compact_writer__sample_builder(writer, rows->count, &builder);

	assert(rows->origin && rows->origin <= UINT32_MAX);
	if (err)
		return err;
	err = add_stamps(builder, rows) ?: add_segments(&builder->samples, rows);
	if (err)
		return err;
	return step_cache__validate(cache, builder, rows) ?: add_steps(cache, builder, rows);
}

void step_cache__free(struct step_cache *cache)
{
	free(cache->slots);
	vector__free(&cache->by_template);
	vector__free(&cache->template_origins);
	*cache = (struct step_cache){ 0 };
}
