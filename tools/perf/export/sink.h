/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where an export sends its rows, and which of them it keeps. */
#pragma once

#include "schema/tables.h"
#include "session/session.h"

/*
 * Rows of samples with consecutive ids, in short form: see calls/step_batch.h. Steps with
 * the same edge, path, origin and edge_epoch differ only in their id, time and cyc_count.
 */
struct branch_rows {
	int64_t first_id;
	const struct step *steps;
	size_t count; /* at least 1 */
	const struct tick *ticks; /* the times, and each cyc_count that is not 0 */
	size_t tick_count;
	const struct segment *segments; /* the calls that the steps imply: see calls/segment.h */
	size_t segment_count;
	uint64_t origin; /* a small number that stands for the event, thread, comm and CPU */
	uint32_t edge_epoch;

	/* For branch_rows__fill(). */
	struct exporter *exporter;
	int32_t cpu;
};

/*
 * Gives a step's row, but for its id, time and cyc_count, and sends the rows that it refers
 * to. Call it in order, for at least the first step with each edge and path.
 */
void branch_rows__fill(const struct branch_rows *rows, struct step step, struct sample_row *row);

/*
 * Takes the rows. A row comes after the rows that it refers to, with two
 * exceptions: a call's parent returns after it, and a sample may still be
 * waiting in its batch. A function that returns -errno ends the export.
 */
struct row_sink {
	/* One row of a table that is not bulk. */
	int (*row)(struct row_sink *sink, enum table_id table, const struct value *values,
		   size_t count);
	/* Rows of a bulk table, each of its arity. */
	int (*batch)(struct row_sink *sink, enum table_id table, const int64_t *rows, size_t count);
	/*
	 * May be NULL. Gives the memory for the table's next batch, so that the sink need not copy
	 * it. The sink owns that memory. If it returns NULL, the exporter uses its own.
	 */
	int64_t *(*batch_memory)(struct row_sink *sink, enum table_id table, size_t size);
	/* May be NULL. If not, and no row is left out, most samples and calls come here instead. */
	int (*branches)(struct row_sink *sink, const struct branch_rows *rows);
	/* May be NULL. No more batches follow, but single rows do. */
	int (*end_batches)(struct row_sink *sink);
	/*
	 * The raw data of a synth event, right after the batch that ends with its
	 * sample. If this is NULL, the event comes as a row of its own table.
	 */
	int (*synth)(struct row_sink *sink, uint64_t sample_id, uint64_t config, const void *raw,
		     size_t size);
	/* Batches of one row, so that all tables interleave as they do under perf. */
	bool unbatched;
	/* May be NULL. It gets the samples, errors, switches, records and progress too. */
	struct session_sink *observer;
};

/* Narrows the rows of samples and calls. All zeros keeps every row. */
struct export_filter {
	bool no_samples, no_calls;
	uint64_t from_time, to_time; /* 0 for no bound */
	const int32_t *tids; /* the threads to keep; all of them if @tid_count is 0 */
	size_t tid_count;
	const char *under; /* keep rows in and below the function of this name; or NULL */
	uint64_t min_call_insns, min_call_time;
};

/* Whether it decides row by row, and not only which tables to fill. */
static inline bool export_filter__picks_rows(const struct export_filter *filter)
{
	return filter->from_time || filter->to_time || filter->tid_count || filter->under ||
	       filter->min_call_insns || filter->min_call_time;
}
