// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/stored_filter.h"

#include "export/function_name.h"

typedef int row_reader(struct stored_filter *filter, sqlite3_stmt *row);

/* @read returns 0 or -ENOMEM. */
static int read_rows(struct stored_filter *filter, sqlite3 *db, const char *sql, row_reader *read)
{
	sqlite3_stmt *query;
	int code = sqlite3_prepare_v2(db, sql, -1, &query, NULL), err = 0;

	if (code)
		return code;
	while (!err && sqlite3_step(query) == SQLITE_ROW)
		err = read(filter, query);
	code = sqlite3_finalize(query);
	return err ? SQLITE_NOMEM : code;
}

static const char *text_at(sqlite3_stmt *row, int column)
{
	return (const char *)sqlite3_column_text(row, column) ?: "";
}

static int read_thread(struct stored_filter *filter, sqlite3_stmt *row)
{
	for (size_t i = 0; i < filter->options->tid_count; i++)
		if (filter->options->tids[i] == sqlite3_column_int64(row, 1))
			return vector__push(&filter->threads, sqlite3_column_int64(row, 0));
	return 0;
}

static int read_symbol(struct stored_filter *filter, sqlite3_stmt *row)
{
	const char *place;

	if (!function_name__matches(text_at(row, 1), filter->options->under, &place))
		return 0;
	if (place && !function_name__is_dso(place, text_at(row, 2)) &&
	    !function_name__is_file(place, text_at(row, 3)))
		return 0;
	return hash__put(&filter->symbols, sqlite3_column_int64(row, 0), 0, filter);
}

/* A path comes after its parent. */
static int read_path(struct stored_filter *filter, sqlite3_stmt *row)
{
	if (!hash__find(&filter->paths, sqlite3_column_int64(row, 1), 0) &&
	    !hash__find(&filter->symbols, sqlite3_column_int64(row, 2), 0))
		return 0;
	return hash__put(&filter->paths, sqlite3_column_int64(row, 0), 0, filter);
}

int stored_filter__init(struct stored_filter *filter, sqlite3 *db,
			const struct export_filter *options)
{
	static const char threads[] = "SELECT id, tid FROM threads WHERE id > 0";
	static const char symbols[] = "SELECT y.id, y.name, y.dso, f.file FROM symbols_view y"
				      " LEFT JOIN functions f ON f.id = y.id WHERE y.id > 0";
	static const char folded[] = "SELECT y.id, n.name, y.dso, f.file FROM folded_names n"
				     " JOIN symbols_view y ON y.id = n.symbol_id"
				     " LEFT JOIN functions f ON f.id = y.id";
	static const char paths[] = "SELECT id, parent_id, symbol_id FROM call_paths ORDER BY id";
	int code;

	*filter = (struct stored_filter){ .options = options };
	code = read_rows(filter, db, threads, read_thread);
	if (code || !options->under)
		return code;
	code = read_rows(filter, db, symbols, read_symbol);
	if (!code && !sqlite3_table_column_metadata(db, NULL, "folded_names", NULL, NULL, NULL,
						    NULL, NULL, NULL))
		code = read_rows(filter, db, folded, read_symbol);
	return code ?: read_rows(filter, db, paths, read_path);
}

void stored_filter__free(struct stored_filter *filter)
{
	vector__free(&filter->threads);
	hash__free(&filter->symbols);
	hash__free(&filter->paths);
}

static void add_range(struct scan *scan, size_t column, uint64_t low, uint64_t high)
{
	condition__set_range(&scan->conditions[scan->condition_count++], column,
			     (int64_t)min(low, INT64_MAX), (int64_t)min(high, INT64_MAX));
}

static int add_threads(const struct stored_filter *filter, struct scan *scan, size_t column)
{
	struct condition *condition = &scan->conditions[scan->condition_count++];

	condition__start_list(condition, column);
	vector__for_each(thread, &filter->threads)
		if (vector__push(&condition->list, *thread))
			return -ENOMEM;
	condition__end_list(condition);
	return 0;
}

static int add_paths(const struct stored_filter *filter, struct scan *scan, size_t column)
{
	struct condition *condition = &scan->conditions[scan->condition_count++];

	condition__start_list(condition, column);
	/* A sample with no call chain has no path, and goes by its own function. */
	if (vector__push(&condition->list, 0))
		return -ENOMEM;
	hash__for_each(path, &filter->paths)
		if (vector__push(&condition->list, (int64_t)path->first))
			return -ENOMEM;
	condition__end_list(condition);
	return 0;
}

/* The position of a column that both tables have. */
#define SHARED_COLUMN(scan, member) \
	((scan)->table == TABLE_CALLS ? CALL_COLUMN(member) : SAMPLE_COLUMN(member))

int stored_filter__apply(const struct stored_filter *filter, struct scan *scan)
{
	const struct export_filter *options = filter->options;
	bool is_calls = scan->table == TABLE_CALLS;

	scan->condition_count = 0;
	add_range(scan, 0, 1, INT64_MAX);
	if (options->from_time)
		add_range(scan, is_calls ? CALL_COLUMN(return_time) : SAMPLE_COLUMN(time),
			  options->from_time, INT64_MAX);
	if (options->to_time)
		add_range(scan, is_calls ? CALL_COLUMN(call_time) : SAMPLE_COLUMN(time), 0,
			  options->to_time);
	if (is_calls && options->min_call_insns)
		add_range(scan, CALL_COLUMN(insn_count), options->min_call_insns, INT64_MAX);
	if (options->tid_count && add_threads(filter, scan, SHARED_COLUMN(scan, thread_id)))
		return -ENOMEM;
	return options->under ? add_paths(filter, scan, SHARED_COLUMN(scan, call_path_id)) : 0;
}

bool stored_filter__keeps(const struct stored_filter *filter, const struct scan *scan)
{
	if (scan->table == TABLE_CALLS)
		return (uint64_t)scan__value(scan, CALL_COLUMN(return_time)) -
			       scan__value(scan, CALL_COLUMN(call_time)) >=
		       filter->options->min_call_time;
	return !filter->options->under || scan__value(scan, SAMPLE_COLUMN(call_path_id)) ||
	       hash__find(&filter->symbols, scan__value(scan, SAMPLE_COLUMN(symbol_id)), 0);
}

void stored_filter__warn_if_unmatched(const struct stored_filter *filter, bool kept_any)
{
	const struct export_filter *options = filter->options;

	if (options->tid_count && !filter->threads.count)
		warning("none of those threads ran, so --tid kept no rows");
	else if (options->under && !filter->symbols.count)
		warning("no function named '%s' ran, so --under kept no rows", options->under);
	else if ((options->from_time || options->to_time) && !options->no_calls && !kept_any)
		warning("nothing that was asked for ran in that time, so --time kept no rows");
}
