// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/read/scan.h"

#include "compact/format/index_stripe.h"

/*
 * Past this many stripes, a scan reuses the memory of those behind it. Fresh memory is slow,
 * and the scan would push everything else out of the cache.
 */
#define LONG_SCAN_STRIPES 4

#define for_each_part(part, scan)                        \
	for (struct sequence_scan *part = (scan)->parts; \
	     part < (scan)->parts + (scan)->part_count; part++)

static int add_candidate(struct sequence_scan *part, size_t position)
{
	if (position < part->first || position >= part->end)
		return 0;
	return vector__push(&part->candidates, position);
}

/* Adds the stripes that one stripe of the index lists under @key. */
static int scan__add_listed(struct scan *scan, const struct stripe *index, int64_t key)
{
	for (size_t row = stripe__lower_bound(index, key);
	     row < index->rows && stripe__value(index, 0, row) == key; row++) {
		for_each_part(part, scan) {
			int64_t blob = stripe__value(index, 1, row);

			if (add_candidate(part, directory__find_blob(part->directory, blob)))
				return -ENOMEM;
		}
	}
	return 0;
}

/* Adds the stripes that may have @value in @column. */
static int scan__look_up(struct scan *scan, size_t column, int64_t value)
{
	int64_t key = index__key(scan->table, column, value);
	const struct directory *index;
	int err = store__directory(scan->store, SEQUENCE_INDEX, &index);

	if (err)
		return err;
	for (size_t position = directory__lower_bound(index, key);
	     position < index->stripes.count && index->stripes.items[position].low[0] <= key;
	     position++) {
		struct cached_stripe *cached;

		err = store__get_stripe(scan->store, SEQUENCE_INDEX, position, NULL, &cached);
		if (err)
			return err;
		err = scan__add_listed(scan, &cached->stripe, key);
		cached_stripe__release(cached);
		if (err)
			return err;
	}
	if (scan->table != TABLE_CALLS || column != CALL_COLUMN(parent_id))
		return 0;
	/* The index leaves out the stripe whose own range of ids has the parent. */
	for_each_part(part, scan)
		if (add_candidate(part, directory__lower_bound(part->directory, value)))
			return -ENOMEM;
	return 0;
}

static int compare_positions(const void *a, const void *b)
{
	return three_way(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void sort_candidates(struct sequence_scan *part)
{
	size_t kept = 0;

	vector__sort(&part->candidates, compare_positions);
	vector__for_each(position, &part->candidates)
		if (!kept || *position != part->candidates.items[kept - 1])
			part->candidates.items[kept++] = *position;
	part->candidates.count = kept;
}

static int scan__use_index(struct scan *scan, const struct condition *condition)
{
	const int64_t *values;
	size_t count;

	condition__values(condition, &values, &count);
	for (size_t i = 0; i < count; i++) {
		int err = scan__look_up(scan, condition->column, values[i]);

		if (err)
			return err;
		/* Many values can list the same stripes again and again. */
		for_each_part(part, scan)
			if (part->candidates.count > 4 * (part->end - part->first))
				sort_candidates(part);
	}
	for_each_part(part, scan) {
		sort_candidates(part);
		part->first = 0;
		part->end = part->candidates.count;
	}
	scan->uses_index = true;
	return 0;
}

/* A thread or an event is in most stripes, so any other column narrows a scan better. */
static bool is_selective(const struct scan *scan, size_t column)
{
	if (scan->table == TABLE_CALLS)
		return column != CALL_COLUMN(thread_id);
	return column != SAMPLE_COLUMN(thread_id) && column != SAMPLE_COLUMN(evsel_id);
}

/* The condition to look up in the index, or NULL. */
static const struct condition *scan__choose_indexed(const struct scan *scan)
{
	const struct condition *chosen = NULL;

	for (size_t i = 0; i < scan->condition_count; i++) {
		const struct condition *condition = &scan->conditions[i];
		const int64_t *values;
		size_t count;

		if (!condition__values(condition, &values, &count))
			continue;
		/* One id is in one stripe, which the directory finds. */
		if (!condition->column && count == 1)
			return NULL;
		if (index__has_column(scan->table, condition->column) &&
		    (!chosen || !is_selective(scan, chosen->column)))
			chosen = condition;
	}
	return chosen;
}

/* Limits the part to the stripes that the conditions on the id allow. */
static int scan__open_part(struct scan *scan, struct sequence_scan *part)
{
	int err = store__directory(scan->store, part->sequence, &part->directory);

	if (err)
		return err;
	part->candidates.count = part->first = part->visited = part->decoded = 0;
	part->end = part->directory->stripes.count;
	for (size_t i = 0; i < scan->condition_count; i++) {
		const struct condition *condition = &scan->conditions[i];
		size_t first, last;

		if (condition->column)
			continue;
		first = directory__lower_bound(part->directory, condition->low);
		last = directory__lower_bound(part->directory, condition->high);
		part->first = max(part->first, first);
		part->end = min(part->end, last + 1);
	}
	part->end = max(part->end, part->first);
	return 0;
}

static bool scan__may_match(const struct scan *scan, const struct stripe_summary *summary)
{
	for (size_t i = 0; i < scan->condition_count; i++) {
		size_t column = scan->conditions[i].column;

		if (!condition__overlaps(&scan->conditions[i], summary->low[column],
					 summary->high[column]))
			return false;
	}
	return true;
}

static void leave_stripe(struct sequence_scan *part)
{
	if (part->stripe && part->visited > LONG_SCAN_STRIPES)
		cached_stripe__pass(part->stripe);
	cached_stripe__release(part->stripe);
	part->stripe = NULL;
	part->taken = part->selection.count = 0;
}

/* The position in the directory of the stripe that comes after @skipped others. */
static size_t scan__coming_stripe(const struct scan *scan, const struct sequence_scan *part,
				  size_t skipped)
{
	size_t next = scan->descending ? part->end - 1 - skipped : part->first + skipped;

	return scan->uses_index ? part->candidates.items[next] : next;
}

static int scan__prefetch(struct scan *scan, struct sequence_scan *part)
{
	size_t wanted = PREFETCH_STRIPES - 1; /* one is the stripe that the scan takes now */
	int err = 0;

	if (!part->prefetch)
		part->prefetch = prefetch__new(part->sequence);
	if (!part->prefetch)
		return -ENOMEM;
	for (size_t i = 0; wanted && i < part->end - part->first && !err; i++) {
		size_t position = scan__coming_stripe(scan, part, i);

		if (!scan__may_match(scan, &part->directory->stripes.items[position]))
			continue;
		err = store__prefetch(scan->store, part->sequence, position, part->prefetch);
		wanted--;
	}
	return err;
}

static void leave_sequence(struct sequence_scan *part)
{
	leave_stripe(part);
	prefetch__delete(part->prefetch);
	part->prefetch = NULL;
}

/* Goes to the next stripe that has a matching row, if there is one. */
static int scan__next_stripe(struct scan *scan, struct sequence_scan *part)
{
	leave_stripe(part);
	while (part->first < part->end) {
		size_t position = scan__coming_stripe(scan, part, 0);
		const struct stripe_summary *summary = &part->directory->stripes.items[position];
		int err = 0;

		if (scan->descending)
			part->end--;
		else
			part->first++;
		if (!scan__may_match(scan, summary))
			continue;
		part->visited++;
		/* A look-up, or a query whose stripes are in the cache, starts no thread. */
		if (!store__has_decoded(scan->store, part->sequence, position) && part->decoded++)
			err = scan__prefetch(scan, part);
		if (!err)
			err = store__get_stripe(scan->store, part->sequence, position,
						part->prefetch, &part->stripe);
		if (err)
			return err;
		err = selection__find(&part->selection, part->stripe, summary, scan->conditions,
				      scan->condition_count);
		if (err || part->selection.count)
			return err;
		leave_stripe(part);
	}
	return 0;
}

static inline int scan__advance(struct scan *scan, struct sequence_scan *part)
{
	size_t position;

	if (unlikely(part->taken == part->selection.count)) {
		int err = scan__next_stripe(scan, part);

		if (err || !part->stripe)
			return err;
	}
	position = scan->descending ? part->selection.count - 1 - part->taken : part->taken;
	part->row = selection__row(&part->selection, position);
	part->taken++;
	return 0;
}

static inline int64_t current_id(const struct sequence_scan *part)
{
	return stripe__value(&part->stripe->stripe, 0, part->row);
}

static inline bool scan__precedes(const struct scan *scan, int64_t id, int64_t other)
{
	return (id < other) != scan->descending;
}

/* Makes the part whose row comes first the current one. */
static void scan__choose_part(struct scan *scan)
{
	struct sequence_scan *first = NULL, *second = NULL;

	for_each_part(part, scan) {
		if (!part->stripe)
			continue;
		if (!first || scan__precedes(scan, current_id(part), current_id(first))) {
			second = first;
			first = part;
		} else if (!second || scan__precedes(scan, current_id(part), current_id(second))) {
			second = part;
		}
	}
	scan->current = first;
	scan->has_other_row = second;
	scan->other_id = second ? current_id(second) : 0;
}

int scan__start(struct scan *scan)
{
	const struct condition *indexed = scan__choose_indexed(scan);
	int err = 0;

	scan->current = NULL;
	scan->uses_index = false;
	scan->part_count = scan->table == TABLE_CALLS ? ARRAY_SIZE(scan->parts) : 1;
	for (size_t i = 0; i < scan->part_count && !err; i++) {
		leave_sequence(&scan->parts[i]);
		scan->parts[i].sequence = scan->table == TABLE_CALLS ? SEQUENCE_IMPLIED_CALLS + i :
								       SEQUENCE_SAMPLES;
		err = scan__open_part(scan, &scan->parts[i]);
	}
	if (!err && indexed)
		err = scan__use_index(scan, indexed);
	for (size_t i = 0; i < scan->part_count && !err; i++)
		err = scan__advance(scan, &scan->parts[i]);
	if (!err)
		scan__choose_part(scan);
	return err;
}

int scan__next(struct scan *scan)
{
	struct sequence_scan *part = scan->current;
	int err = scan__advance(scan, part);

	if (unlikely(err))
		scan->current = NULL;
	else if (unlikely(!part->stripe) ||
		 (scan->has_other_row && !scan__precedes(scan, current_id(part), scan->other_id)))
		scan__choose_part(scan);
	return err;
}

void scan__free(struct scan *scan)
{
	for_each_part(part, scan) {
		leave_sequence(part);
		vector__free(&part->candidates);
		vector__free(&part->selection.rows);
	}
	for (size_t i = 0; i < MAX_SCAN_CONDITIONS; i++)
		vector__free(&scan->conditions[i].list);
	scan->current = NULL;
}
