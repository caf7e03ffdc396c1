/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Goes through the rows of samples or calls that meet some conditions, in order of
 * id. It decodes only the stripes that the index and the summaries do not rule out.
 */
#pragma once

#include "compact/read/selection.h"

#define MAX_SCAN_CONDITIONS 12

/* A part of a scan: its progress through one sequence. A scan of calls merges three. */
struct sequence_scan {
	enum sequence sequence;
	const struct directory *directory;
	/* The stripes to come: positions in the directory, or in @candidates if the index was used. */
	size_t first, end;
	VECTOR(uint32_t) candidates; /* ascending positions in the directory */

	struct cached_stripe *stripe; /* the current one; NULL once no row is left */
	struct selection selection;
	struct prefetch *prefetch; /* NULL until @decoded is 2 */
	size_t visited; /* stripes, since the scan started */
	size_t decoded; /* those of them that were not in the cache */
	size_t taken; /* the selected rows up to and including the current one */
	size_t row;
};

/* Start with all zeros, and set the first five fields. A scan can be started many times. */
struct scan {
	struct store *store;
	enum table_id table; /* TABLE_SAMPLES or TABLE_CALLS */
	bool descending;
	size_t condition_count;
	struct condition conditions[MAX_SCAN_CONDITIONS];

	bool uses_index;
	size_t part_count;
	struct sequence_scan parts[3];
	struct sequence_scan *current; /* the part that has the current row; NULL at the end */
	int64_t other_id; /* of the first row that the other parts have, if @has_other_row */
	bool has_other_row;
};

/* Both go to a row, or to the end. After a failure, store__message() says why. */
int scan__start(struct scan *scan);
int scan__next(struct scan *scan);
void scan__free(struct scan *scan);

static inline bool scan__has_row(const struct scan *scan)
{
	return scan->current;
}

static inline int64_t scan__value(const struct scan *scan, size_t column)
{
	return stripe__value(&scan->current->stripe->stripe, column, scan->current->row);
}
