// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The real tables are copied through SQL, and the two virtual ones straight from
 * their stripes. Rows keep their ids.
 */
#include "export/reexport.h"

#include <string.h>
#include <unistd.h>

#include "base/heap.h"
#include "base/io.h"
#include "export/stored_filter.h"

#define BATCH_ROWS 512
/* Samples take about this share of the time, and calls the rest. */
#define SAMPLES_SHARE 0.8

struct reexport {
	sqlite3 *db;
	const char *path;
	struct error *error;
	struct row_sink *sink;
	struct store *store;
	struct stored_filter filter;
	bool narrows; /* the filter can leave a row out */
	bool kept_any; /* a sample or a call was sent */

	struct scan scan;
	struct scan lookup; /* for single rows, while @scan goes on */
	size_t batched; /* rows in @batch, all of the table that is being copied */
	int64_t batch[BATCH_ROWS * TABLE_MAX_ARITY];
};

static int reexport__sqlite_failure(struct reexport *job, int code)
{
	if (code == SQLITE_NOMEM)
		return -ENOMEM;
	if (code == SQLITE_INTERRUPT)
		return -EINTR;
	return error__set(job->error, -EINVAL, "%s: %s", job->path, sqlite3_errmsg(job->db));
}

/* Returns @err, which came from a scan, after describing it. */
static int reexport__check_scan(struct reexport *job, int err)
{
	if (likely(!err))
		return 0;
	return error__set(job->error, err, "%s: %s", job->path, store__message(job->store, err));
}

/* Finds the row of @id, if it meets the lookup's other conditions. */
static int reexport__look_up(struct reexport *job, int64_t id)
{
	condition__set_range(&job->lookup.conditions[0], 0, id, id);
	return reexport__check_scan(job, scan__start(&job->lookup));
}

static int reexport__start_scan(struct reexport *job, enum table_id table, bool descending)
{
	scan__free(&job->scan);
	job->scan = (struct scan){ .store = job->store, .table = table, .descending = descending };
	return reexport__check_scan(job, stored_filter__apply(&job->filter, &job->scan) ?:
						 scan__start(&job->scan));
}

static void reexport__prepare_lookup(struct reexport *job, enum table_id table)
{
	scan__free(&job->lookup);
	job->lookup = (struct scan){ .store = job->store, .table = table, .condition_count = 1 };
}

static void reexport__report_progress(struct reexport *job, enum table_id table, int64_t id)
{
	struct session_sink *observer = job->sink->observer;
	const struct directory *stripes = job->scan.parts[0].directory;
	double done;

	if (!observer || !observer->progress || !stripes->stripes.count)
		return;
	done = min((double)id / ((double)vector__last(&stripes->stripes)->high[0] + 1), 1);
	observer->progress(observer, table == TABLE_SAMPLES ?
					     SAMPLES_SHARE * done :
					     SAMPLES_SHARE + (1 - SAMPLES_SHARE) * done);
}

static int reexport__send_batch(struct reexport *job, enum table_id table)
{
	size_t count = job->batched;

	if (!count)
		return 0;
	job->batched = 0;
	job->kept_any = true;
	reexport__report_progress(job, table, job->batch[0]);
	return job->sink->batch(job->sink, table, job->batch, count);
}

/* Copies the scan's row to the batch. */
static void reexport__add_row(struct reexport *job, const struct scan *scan)
{
	size_t arity = schema__table(scan->table)->arity;
	size_t stored = scan->table == TABLE_CALLS ? CALL_COLUMNS : SAMPLE_COLUMNS;
	int64_t *row = &job->batch[job->batched++ * arity];

	for (size_t column = 0; column < stored; column++)
		row[column] = scan__value(scan, column);
	memset(row + stored, 0, (arity - stored) * sizeof(*row));
}

static int reexport__copy_rows(struct reexport *job, enum table_id table)
{
	int err = reexport__start_scan(job, table, false);

	while (!err && scan__has_row(&job->scan)) {
		if (stored_filter__keeps(&job->filter, &job->scan))
			reexport__add_row(job, &job->scan);
		if (job->batched == BATCH_ROWS)
			err = reexport__send_batch(job, table);
		if (!err)
			err = reexport__check_scan(job, scan__next(&job->scan));
	}
	if (err)
		return err;
	return reexport__send_batch(job, table);
}

/*
 * A call that is kept keeps its ancestors, which have lower ids. So the calls are
 * chosen from the last to the first, into a scratch file that is then read backwards.
 */
struct chosen_calls {
	struct heap ancestors; /* the ids that are still needed, inverted: the highest is first */
	int64_t last_parent;
	int fd;
	size_t count; /* in the file */
};

static int reexport__spill_calls(struct reexport *job, struct chosen_calls *chosen)
{
	int err = io__write(chosen->fd, job->batch, job->batched * sizeof(struct call_row));

	chosen->count += job->batched;
	job->batched = 0;
	return err;
}

static int reexport__choose_call(struct reexport *job, struct chosen_calls *chosen,
				 const struct scan *scan)
{
	int64_t id = scan__value(scan, 0), parent = scan__value(scan, CALL_COLUMN(parent_id));
	const struct heap_entry *next;

	while ((next = heap__first(&chosen->ancestors)) && next->key == ~(uint64_t)id)
		heap__pop(&chosen->ancestors);
	if (parent > 0 && parent < id && parent != chosen->last_parent &&
	    heap__push(&chosen->ancestors, (struct heap_entry){ .key = ~(uint64_t)parent }))
		return -ENOMEM;
	chosen->last_parent = parent < id ? parent : 0;
	reexport__add_row(job, scan);
	return job->batched == BATCH_ROWS ? reexport__spill_calls(job, chosen) : 0;
}

/* Chooses the needed calls whose ids are above @id. */
static int reexport__choose_ancestors(struct reexport *job, struct chosen_calls *chosen, int64_t id)
{
	const struct heap_entry *next;
	int err = 0;

	while (!err && (next = heap__first(&chosen->ancestors)) && (int64_t)~next->key > id) {
		err = reexport__look_up(job, (int64_t)~next->key);
		heap__pop(&chosen->ancestors);
		if (!err && scan__has_row(&job->lookup))
			err = reexport__choose_call(job, chosen, &job->lookup);
	}
	return err;
}

static int reexport__choose_calls(struct reexport *job, struct chosen_calls *chosen)
{
	int err = reexport__start_scan(job, TABLE_CALLS, true);

	reexport__prepare_lookup(job, TABLE_CALLS);
	while (!err && scan__has_row(&job->scan)) {
		if (stored_filter__keeps(&job->filter, &job->scan))
			err = reexport__choose_ancestors(job, chosen, scan__value(&job->scan, 0)) ?:
				      reexport__choose_call(job, chosen, &job->scan);
		if (!err)
			err = reexport__check_scan(job, scan__next(&job->scan));
	}
	if (err)
		return err;
	return reexport__choose_ancestors(job, chosen, 0) ?: reexport__spill_calls(job, chosen);
}

static int reexport__send_chosen(struct reexport *job, const struct chosen_calls *chosen)
{
	struct call_row stored[BATCH_ROWS], *batch = (struct call_row *)job->batch;
	int err = 0;

	for (size_t left = chosen->count, count; left && !err; left -= count) {
		count = min(left, BATCH_ROWS);
		err = io__read_all_at(chosen->fd, stored, count * sizeof(*stored),
				      (left - count) * sizeof(*stored));
		if (err)
			return err;
		for (job->batched = 0; job->batched < count; job->batched++)
			batch[job->batched] = stored[count - 1 - job->batched];
		err = reexport__send_batch(job, TABLE_CALLS);
	}
	return err;
}

static int reexport__copy_some_calls(struct reexport *job, const char *folder)
{
	struct chosen_calls chosen = { .fd = io__scratch_file(folder) };
	int err = chosen.fd;

	if (chosen.fd >= 0) {
		err = reexport__choose_calls(job, &chosen) ?: reexport__send_chosen(job, &chosen);
		heap__free(&chosen.ancestors);
		close(chosen.fd);
	}
	if (err)
		error__describe(job->error, "%s: %s", folder, strerror(-err));
	return err;
}

/* Text that holds a NUL is cut there; none that perf-db wrote does. */
static struct value value_at(sqlite3_stmt *row, int column)
{
	struct value value = { .type = VALUE_NULL };

	switch (sqlite3_column_type(row, column)) {
	case SQLITE_INTEGER:
		return value__integer(sqlite3_column_int64(row, column));
	case SQLITE_FLOAT:
		return (struct value){ VALUE_REAL, .real = sqlite3_column_double(row, column) };
	case SQLITE_TEXT:
		return value__text((const char *)sqlite3_column_text(row, column));
	case SQLITE_BLOB:
		value.type = VALUE_BLOB;
		value.blob.bytes = sqlite3_column_blob(row, column) ?: "";
		value.blob.size = sqlite3_column_bytes(row, column);
		return value;
	default:
		return value;
	}
}

/* For the tables of sample_details.c, whose rows go with their sample: where its id is. Or -1. */
static int sample_id_column(enum table_id table)
{
	if ((table >= TABLE_PTWRITE && table <= TABLE_PWRX) || table == TABLE_TRANSACTIONS)
		return 0;
	return table == TABLE_TRACEPOINT_FIELDS || table == TABLE_BRANCH_STACKS ? 1 : -1;
}

/* Whether the filter sets this key of trace_info to 1. */
static bool reexport__makes_true(const struct reexport *job, const struct value *key)
{
	if (key->type != VALUE_TEXT)
		return false;
	if (!strcmp(key->text, "filtered"))
		return export_filter__picks_rows(job->filter.options);
	return job->narrows && !strcmp(key->text, "narrowed");
}

static int reexport__copy_row(struct reexport *job, enum table_id table, sqlite3_stmt *query)
{
	size_t count = min((size_t)sqlite3_column_count(query), schema__table(table)->arity);
	struct value row[TABLE_MAX_ARITY] = { 0 };

	if (job->narrows && sample_id_column(table) >= 0) {
		int err = reexport__look_up(job,
					    sqlite3_column_int64(query, sample_id_column(table)));

		if (err || job->filter.options->no_samples || !scan__has_row(&job->lookup) ||
		    !stored_filter__keeps(&job->filter, &job->lookup))
			return err;
	}
	for (size_t i = 0; i < count; i++)
		row[i] = value_at(query, (int)i);
	if (table == TABLE_TRACE_INFO && reexport__makes_true(job, &row[1]))
		row[2] = value__integer(1);
	return job->sink->row(job->sink, table, row, count);
}

static int reexport__copy_table(struct reexport *job, enum table_id id)
{
	const struct table *table = schema__table(id);
	/* The writer adds its own rows of id 0. In trace_info, that row only describes a cache. */
	bool skips_first = table->unknown_row || id == TABLE_TRACE_INFO;
	sqlite3_stmt *query = NULL;
	int code, err = 0;
	char *sql;

	/* An older release did not have every table. */
	if (sqlite3_table_column_metadata(job->db, "main", table->name, NULL, NULL, NULL, NULL,
					  NULL, NULL) == SQLITE_ERROR)
		return 0;
	sql = sqlite3_mprintf("SELECT * FROM %s WHERE id >= %d ORDER BY id", table->name,
			      skips_first);
	code = sql ? sqlite3_prepare_v2(job->db, sql, -1, &query, NULL) : SQLITE_NOMEM;
	sqlite3_free(sql);
	if (code)
		return reexport__sqlite_failure(job, code);
	while (!err && (code = sqlite3_step(query)) == SQLITE_ROW)
		err = reexport__copy_row(job, id, query);
	if (!err && code != SQLITE_DONE)
		err = reexport__sqlite_failure(job, code);
	sqlite3_finalize(query);
	return err;
}

static int reexport__copy_all(struct reexport *job, const char *folder)
{
	const struct export_filter *options = job->filter.options;
	int err;

	reexport__prepare_lookup(job, TABLE_SAMPLES);
	err = stored_filter__apply(&job->filter, &job->lookup);
	for (enum table_id id = 0; id < TABLE_COUNT && !err; id++)
		if (!schema__table(id)->compressed)
			err = reexport__copy_table(job, id);
	if (!err && !options->no_samples)
		err = reexport__copy_rows(job, TABLE_SAMPLES);
	if (err || options->no_calls)
		return err;
	return export_filter__picks_rows(options) ? reexport__copy_some_calls(job, folder) :
						    reexport__copy_rows(job, TABLE_CALLS);
}

int reexport__database(sqlite3 *source, const char *path, const struct export_filter *filter,
		       struct row_sink *sink, const char *folder, struct error *error)
{
	struct reexport *job = calloc(1, sizeof(*job));
	int code, err;

	if (!job)
		return -ENOMEM;
	job->db = source;
	job->path = path;
	job->error = error;
	job->sink = sink;
	job->narrows = export_filter__picks_rows(filter) || filter->no_samples || filter->no_calls;
	job->store = store__new(source, "main");
	code = job->store ? stored_filter__init(&job->filter, source, filter) : SQLITE_NOMEM;
	err = code ? reexport__sqlite_failure(job, code) : reexport__copy_all(job, folder);
	if (!err)
		stored_filter__warn_if_unmatched(&job->filter, job->kept_any);
	scan__free(&job->scan);
	scan__free(&job->lookup);
	stored_filter__free(&job->filter);
	store__delete(job->store);
	free(job);
	return err;
}
