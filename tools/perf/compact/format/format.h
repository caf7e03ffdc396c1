/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The compact format.
 *
 * A compact database is an SQLite file like the plain one, except that `samples`
 * and `calls` are virtual tables. Their rows are compressed without loss into the
 * table compact_blobs(id, data). The format holds rows, not the trace. So reading
 * needs no binary and no decoder, and any row can be stored, however it was made.
 *
 *   blob       One row of compact_blobs: columns of integers, compressed, with a
 *              checksum. See columns.h.
 *   stripe     A blob that holds some rows, and can be decoded on its own.
 *   sequence   Stripes in order of their rows' first column.
 *   summary    A stripe's blob id and number of rows, and a range that holds
 *              all the values of each column. A scan skips the stripes that cannot match.
 *   directory  A blob with the summaries of one sequence. See directory.h.
 *
 * There are five sequences. The blob id of each one's directory is its number.
 *
 *   0  samples        See sample_stripe.h.
 *   1  implied calls  Nearly all calls. They are not stored, but follow from marks on
 *                     the samples, so the stripes are the blobs of sequence 0.
 *                     See implied_calls.h.
 *   2  calls          Other short calls, which began and ended while one stripe was
 *                     being filled. See call_stripe.h.
 *   3  long calls     All the rest, in stripes of the same kind. Keeping them apart
 *                     makes the ranges of time and cost in sequence 2 narrow. It holds the
 *                     coarse outline, and with sequence 2 the fine one. See base/outline.h.
 *   4  index          Pairs of a key and a blob id, sorted. A key names a table, a
 *                     column and a value, and the blob may have a row with that value.
 *                     See index_stripe.h.
 *
 * A scan of `calls` merges sequences 1 to 3 by id.
 *
 *   directory 0 -> [samples 0..260095] [samples 260096..522239] ...
 *   directory 1 ->    ^ calls 4..51020    ^ calls 51023..103377
 *   directory 2 -> [calls 0, 3, 812, 815, 1630 ...] ...
 *   directory 3 -> [calls 1, 2, 51021 ...]
 *   directory 4 -> [(samples.symbol_id = 7, blob 16), (the same, blob 21) ...]
 *
 * A reader trusts nothing. The checksums find damage; and it checks every count
 * and position too, since a file may have been made to look undamaged.
 */
#pragma once

#include <stdint.h>

#include "schema/tables.h"

enum sequence {
	SEQUENCE_SAMPLES,
	SEQUENCE_IMPLIED_CALLS,
	SEQUENCE_CALLS,
	SEQUENCE_LONG_CALLS,
	SEQUENCE_INDEX,
	SEQUENCE_COUNT,
};

/* The blob ids below this are for directories. */
#define FIRST_STRIPE_BLOB 16

/* The values of a row that are stored; the last few of a sample go only to Python. */
#define SAMPLE_COLUMNS SAMPLE_COLUMN(event_id)
#define CALL_COLUMNS (sizeof(struct call_row) / sizeof(int64_t))
#define INDEX_COLUMNS 2
#define MAX_STRIPE_COLUMNS SAMPLE_COLUMNS

/*
 * The limits of a stripe. Larger ones compress better, and smaller ones are quicker
 * to look a row up in: a stripe of these sizes decodes in a millisecond or two.
 */
#define MAX_STRIPE_SAMPLES (1 << 18)
#define MAX_STRIPE_SITES (1 << 15)
#define MAX_STRIPE_TEMPLATES (1 << 16)
#define MAX_STRIPE_CALLS (1 << 15)
#define MAX_STRIPE_INDEX_ENTRIES (1 << 13)

#define MAX_SEQUENCE_STRIPES (1 << 20)
#define MAX_BLOB_CONTENT (256 << 20) /* bytes, before compression */

struct stripe_summary {
	int64_t blob, rows;
	int64_t low[MAX_STRIPE_COLUMNS], high[MAX_STRIPE_COLUMNS]; /* of the sequence's columns */
};

static inline size_t sequence__columns(enum sequence sequence)
{
	if (sequence == SEQUENCE_INDEX)
		return INDEX_COLUMNS;
	return sequence == SEQUENCE_SAMPLES ? SAMPLE_COLUMNS : CALL_COLUMNS;
}

/* Makes the ranges empty, so that the first value sets them. */
static inline void stripe_summary__start(struct stripe_summary *summary, size_t rows)
{
	summary->rows = (int64_t)rows;
	for (size_t i = 0; i < MAX_STRIPE_COLUMNS; i++) {
		summary->low[i] = INT64_MAX;
		summary->high[i] = INT64_MIN;
	}
}

static inline void stripe_summary__include(struct stripe_summary *summary, size_t column,
					   int64_t value)
{
	if (value < summary->low[column])
		summary->low[column] = value;
	if (value > summary->high[column])
		summary->high[column] = value;
}
