// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/format/directory.h"

#include <errno.h>

#include "base/search.h"

enum { STORED_BLOB, STORED_ROWS, STORED_RANGES };

int directory__encode(const struct directory *directory, enum sequence sequence,
		      struct packer *packer)
{
	size_t count = directory->stripes.count, ranges = sequence__columns(sequence);
	struct column_writer *header = packer__add_columns(packer, 1, 1);
	struct column_writer *stored = packer__add_columns(packer, STORED_RANGES + 2 * ranges,
							   count);
	struct stripe_summary last = { 0 };

	if (!header || !stored)
		return -ENOMEM;
	column__put(header, count);
	vector__for_each(stripe, &directory->stripes) {
		struct column_writer *range = &stored[STORED_RANGES];

		column__put(&stored[STORED_BLOB], stripe->blob - last.blob);
		column__put(&stored[STORED_ROWS], stripe->rows - last.rows);
		for (size_t i = 0; i < ranges; i++) {
			column__put(range++, (uint64_t)stripe->low[i] - last.low[i]);
			column__put(range++, (uint64_t)stripe->high[i] - last.high[i]);
		}
		last = *stripe;
	}
	return 0;
}

static void add_next(int64_t *value, struct column_reader *column)
{
	*value = (int64_t)(*value + column__get(column));
}

/* The same key can go on from one stripe of the index to the next, but an id is unique. */
static bool follows(const struct stripe_summary *stripe, const struct stripe_summary *last,
		    enum sequence sequence)
{
	if (stripe->blob <= last->blob)
		return false;
	return sequence == SEQUENCE_INDEX ? stripe->low[0] >= last->high[0] :
					    stripe->low[0] > last->high[0];
}

int directory__decode(struct directory *directory, enum sequence sequence,
		      struct unpacker *unpacker)
{
	size_t ranges = sequence__columns(sequence);
	uint64_t count = column__get(unpacker__take_columns(unpacker, 1));
	struct column_reader *stored = unpacker__take_columns(unpacker, STORED_RANGES + 2 * ranges);
	struct stripe_summary stripe = { 0 };

	if (count > MAX_SEQUENCE_STRIPES)
		return -EBADMSG;
	for (size_t position = 0; position < count; position++) {
		struct column_reader *range = &stored[STORED_RANGES];

		add_next(&stripe.blob, &stored[STORED_BLOB]);
		add_next(&stripe.rows, &stored[STORED_ROWS]);
		for (size_t i = 0; i < ranges; i++) {
			add_next(&stripe.low[i], range++);
			add_next(&stripe.high[i], range++);
		}
		if (stripe.blob < FIRST_STRIPE_BLOB || stripe.rows < 1 ||
		    stripe.low[0] > stripe.high[0])
			return -EBADMSG;
		if (position && !follows(&stripe, vector__last(&directory->stripes), sequence))
			return -EBADMSG;
		if (vector__push(&directory->stripes, stripe))
			return -ENOMEM;
	}
	return unpacker__check(unpacker);
}

size_t directory__lower_bound(const struct directory *directory, int64_t key)
{
	return first_where(i, directory->stripes.count, directory->stripes.items[i].high[0] >= key);
}

static int compare_blob(const void *blob, const void *stripe)
{
	return three_way(*(const int64_t *)blob, ((const struct stripe_summary *)stripe)->blob);
}

size_t directory__find_blob(const struct directory *directory, int64_t blob)
{
	const struct stripe_summary *found;

	if (!directory->stripes.count)
		return 0;
	found = bsearch(&blob, directory->stripes.items, directory->stripes.count, sizeof(*found),
			compare_blob);
	return found ? (size_t)(found - directory->stripes.items) : directory->stripes.count;
}
