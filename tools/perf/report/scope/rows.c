// SPDX-License-Identifier: GPL-2.0-or-later
/* The conditions hold plain lists of ids, which a compact database can use to skip blocks. */
#include "report/scope/rows.h"

#include <stdarg.h>
#include <string.h>

#include "report/ask/question.h"

/* "page-faults:u" and "page-faults/period=1/" are called "page-faults" too. */
#define IS_CALLED "(name = %Q OR instr(name, '%q:') = 1 OR instr(name, '%q/') = 1)"
#define IS_IN_LIST "(comm = %Q OR instr(',%q,', ',' || comm || ','))"

static char *join_ids(const struct id_list *ids)
{
	char *list = sqlite3_mprintf("");

	vector__for_each(id, ids)
		if (list)
			list = sqlite3_mprintf("%z%s%lld", list, *list ? ", " : "", (long long)*id);
	return list;
}

static int append(char **condition, const char *format, ...)
{
	sqlite3_str *text = sqlite3_str_new(NULL);
	va_list arguments;

	sqlite3_str_appendall(text, *condition ?: "");
	va_start(arguments, format);
	sqlite3_str_vappendf(text, format, arguments);
	va_end(arguments);
	sqlite3_free(*condition);
	*condition = sqlite3_str_finish(text);
	return *condition ? 0 : -ENOMEM;
}

/* One mistyped id in a list would quietly leave a thread out. */
static int warn_of_absent(struct database *database, const char *column, const char *list)
{
	char *absent;
	int err = database__text(database, &absent,
				 "SELECT group_concat(value, ', ') FROM json_each('[%s]') "
				 "WHERE value NOT IN (SELECT %s FROM threads WHERE id > 0)",
				 list, column);

	if (!err && *absent)
		warning("%s: has no %s %s", database->path, column, absent);
	sqlite3_free(absent);
	return err;
}

/* @column is "tid" or "pid". */
static int choose_threads(struct scope_rows *rows, const char *column, const struct id_list *wanted)
{
	struct database *database = rows->database;
	char *list, *threads = NULL;
	int err;

	if (!wanted->count)
		return 0;
	list = join_ids(wanted);
	if (!list)
		return -ENOMEM;
	err = database__text(
		database, &threads,
		"SELECT group_concat(id, ', ') FROM threads WHERE id > 0 AND %s IN (%s)", column,
		list);
	if (!err && !*threads)
		err = database__lacks(database,
				      "has no %s %s; see 'select * from comm_threads_view'", column,
				      list);
	if (!err)
		err = warn_of_absent(database, column, list);
	if (!err)
		err = append(&rows->who, " AND thread_id IN (%s)", threads) ?:
			      append(&rows->whose_markers, " AND thread_id IN (%s)", threads);
	sqlite3_free(threads);
	sqlite3_free(list);
	return err;
}

/* A row's comm_id is the name of its program. A thread may have taken another name since. */
static int choose_comm(struct scope_rows *rows, const char *name)
{
	struct database *database = rows->database;
	char *programs = NULL, *threads = NULL;
	int err = database__text(
		database, &programs,
		"SELECT group_concat(id, ', ') FROM comms WHERE id > 0 AND " IS_IN_LIST, name,
		name);

	if (!err && !*programs)
		err = database__lacks(database, "has no command '%s'; see 'select comm from comms'",
				      name);
	if (!err)
		err = database__text(
			database, &threads,
			"SELECT group_concat(DISTINCT c_thread_id) FROM comms c WHERE id IN (%s) "
			"AND NOT exec_flag AND c_thread_id NOT IN (SELECT c_thread_id FROM comms "
			"WHERE exec_flag AND id > c.id)",
			programs);
	if (!err)
		err = append(&rows->who,
			     *threads ? " AND (comm_id IN (%s) OR thread_id IN (%s))" :
					" AND comm_id IN (%s)",
			     programs, threads);
	if (!err)
		err = append(&rows->whose_markers,
			     " AND (thread_id IN (%s) OR thread_id IN "
			     "(SELECT thread_id FROM comm_threads WHERE comm_id IN (%s)))",
			     threads, programs);
	sqlite3_free(programs);
	sqlite3_free(threads);
	return err;
}

static int choose_time(struct scope_rows *rows)
{
	long long from = min(rows->scope->from_time, INT64_MAX);
	long long to = min(rows->scope->to_time ?: INT64_MAX, INT64_MAX);
	int64_t is_bts;
	int err = database__integer(
		rows->database, &is_bts,
		"SELECT 1 FROM trace_info WHERE key = 'trace' AND value = 'intel_bts'");

	if (is_bts)
		return database__lacks(
			rows->database,
			"a BTS trace has no time to narrow it by; record with -e intel_pt//u");
	rows->from_time = from;
	rows->to_time = to;
	if (!err)
		err = append(&rows->marker_time, " AND time >= %lld AND time <= %lld", from, to);
	if (err)
		return err;
	return append(&rows->sample_time, " AND time >= %lld AND time <= %lld", from, to) ?:
		       append(&rows->call_time, " AND return_time >= %lld AND call_time <= %lld",
			      from, to);
}

static int choose_samples(struct scope_rows *rows)
{
	long long from = min(rows->scope->from_sample, INT64_MAX);
	long long to = min(rows->scope->to_sample, INT64_MAX);
	int64_t from_time, to_time;
	int err =
		database__integer(rows->database, &from_time, "SELECT time FROM main.samples WHERE id >= %lld ORDER BY id", from) ?:
			database__integer(
				rows->database, &to_time,
				"SELECT time FROM main.samples WHERE id <= %lld ORDER BY id DESC",
				to);

	if (err)
		return err;
	rows->from_sample = from;
	rows->to_sample = to;
	rows->from_time = from_time;
	rows->to_time = to_time;
	err = append(&rows->sample_time, " AND id >= %lld AND id <= %lld", from, to) ?:
		      append(&rows->marker_time, " AND sample_id BETWEEN %lld AND %lld", from, to);
	return err   ?:
		       append(&rows->call_time, " AND return_id >= %lld AND call_id <= %lld", from,
			      to);
}

int scope_rows__find_samples(struct scope_rows *rows)
{
	int64_t first = 0, last = 0;
	int err;

	if (!scope__has_time(rows->scope))
		return 0;
	err = database__integer(rows->database, &first, "SELECT id FROM main.samples WHERE id > 0%s ORDER BY id", rows->sample_time) ?:
		      database__integer(
			      rows->database, &last,
			      "SELECT id FROM main.samples WHERE id > 0%s ORDER BY id DESC",
			      rows->sample_time);
	rows->from_sample = first;
	rows->to_sample = last;
	return err;
}

/* The name of the event that the user means, or else of the first. "" if none is sampled. */
static int name_event(struct scope_rows *rows, char **name)
{
	const char *wanted = rows->scope->event,
		   *sampled = question__sampled_events(rows->database);
	struct database *database = rows->database;
	char *choices = NULL;
	int err;

	if (!wanted)
		return database__text(database, name,
				      "SELECT name FROM %s ORDER BY id IS NOT " PERIOD_EVENT_ID
				      ", id",
				      sampled);
	err = database__text(
		database, name,
		"SELECT CASE WHEN max(name = %Q) THEN %Q WHEN count(*) = 1 THEN min(name) END "
		"FROM %s WHERE " IS_CALLED,
		wanted, wanted, sampled, wanted, wanted, wanted);
	if (err || **name)
		return err;
	err = database__text(database, &choices, "SELECT group_concat(name, ', ') FROM %s",
			     sampled);
	if (!err && *choices)
		err = database__lacks(database, "'%s' is not one of its sampled events: %s", wanted,
				      choices);
	else if (!err)
		err = database__lacks(
			database,
			"has no sampled event to choose; record one, such as -e cpu-clock");
	sqlite3_free(choices);
	return err;
}

static int choose_event(struct scope_rows *rows)
{
	struct database *database = rows->database;
	const char *sampled = question__sampled_events(database);
	char *name = NULL;
	int64_t is_other = 0;
	int err = name_event(rows, &name);

	if (!err)
		err = database__text(database, &rows->events, "SELECT id FROM %s WHERE name = %Q",
				     sampled, name);
	if (!err)
		err = database__integer(database, &is_other,
					"SELECT id != " PERIOD_EVENT_ID " FROM %s WHERE name = %Q",
					sampled, name);
	rows->is_first_event = !is_other;
	sqlite3_free(name);
	return err;
}

int scope_rows__init(struct scope_rows *rows, const struct scope *scope, struct database *database)
{
	int err;

	*rows = (struct scope_rows){ scope,
				     database,
				     .who = sqlite3_mprintf(""),
				     .whose_markers = sqlite3_mprintf(""),
				     .sample_time = sqlite3_mprintf(""),
				     .call_time = sqlite3_mprintf(""),
				     .marker_time = sqlite3_mprintf("") };
	if (!rows->who || !rows->whose_markers || !rows->sample_time || !rows->call_time ||
	    !rows->marker_time)
		return -ENOMEM;
	if (!database__has_table(database, "call_path_totals"))
		return database__lacks(
			database,
			"has no totals by function: make it from its recording with 'perf-db export'");
	err = choose_threads(rows, "tid", &scope->tids) ?:
							  choose_threads(rows, "pid", &scope->pids);
	if (!err && scope->comm)
		err = choose_comm(rows, scope->comm);
	if (!err && scope__has_time(scope))
		err = choose_time(rows);
	else if (!err && scope->to_sample)
		err = choose_samples(rows);
	return err ?: choose_event(rows);
}

char *scope_rows__during_call(const struct scope_rows *rows, const char *column)
{
	const struct subtree *subtree = &rows->subtree;
	char *threads;

	if (!rows->scope->call)
		return sqlite3_mprintf("");
	threads = join_ids(&subtree->threads);
	if (!threads)
		return NULL;
	return sqlite3_mprintf(" AND %s > %lld AND %s <= %lld AND thread_id IN (%z)", column,
			       (long long)subtree->call_sample, column,
			       (long long)(subtree->return_sample ?: INT64_MAX), threads);
}

char *scope_rows__samples_of_call(const struct scope_rows *rows)
{
	return scope_rows__during_call(rows, "id");
}

static int hide_samples(const struct scope_rows *rows)
{
	char *condition = scope_rows__during_call(rows, "id");
	int err = condition ? 0 : -ENOMEM;

	/* While a coroutine waits, its thread's branches are on other paths. */
	if (!err && rows->scope->call)
		err = append(
			&condition,
			" AND (flags = 0 OR call_path_id IN (SELECT id FROM temp.call_paths))");
	if (!err && rows->scope->event)
		err = append(&condition, " AND evsel_id IN (%s)", rows->events);
	if (!err)
		err = database__execute(
			rows->database,
			"CREATE TEMP VIEW samples AS SELECT * FROM main.samples WHERE id > 0%s%s%s",
			condition, rows->who, rows->sample_time);
	sqlite3_free(condition);
	return err;
}

/* Appends a condition on the ids of calls. */
static int add_calls_of_subtree(const struct scope_rows *rows, char **condition)
{
	const struct subtree *subtree = &rows->subtree;
	sqlite3_stmt *insert = NULL;
	int err = append(condition, " AND id >= %lld AND id <= %lld",
			 (long long)subtree->calls.items[0].first,
			 (long long)vector__last(&subtree->calls)->last);

	if (err || subtree->calls.count == 1)
		return err;
	err = database__execute(rows->database, "CREATE TEMP TABLE call_ranges (first INTEGER PRIMARY KEY, last)") ?:
		      database__prepare_temp(rows->database, &insert,
					     "INSERT INTO temp.call_ranges VALUES (?, ?)");
	for (size_t i = 0; !err && i < subtree->calls.count; i++)
		err = database__insert(rows->database, insert,
				       (int64_t[]){ subtree->calls.items[i].first,
						    subtree->calls.items[i].last },
				       2);
	sqlite3_finalize(insert);
	return err   ?:
		       append(condition,
			      " AND id <= (SELECT last FROM temp.call_ranges WHERE first <= id ORDER BY first DESC LIMIT 1)");
}

static int hide_calls(const struct scope_rows *rows)
{
	char *condition = NULL;
	int err = rows->subtree.calls.count ? add_calls_of_subtree(rows, &condition) : 0;

	if (!err)
		err = database__execute(
			rows->database,
			"CREATE TEMP VIEW calls AS SELECT * FROM main.calls WHERE id > 0%s%s%s",
			condition ?: "", rows->who, rows->call_time);
	sqlite3_free(condition);
	return err;
}

static int hide_details(const struct scope_rows *rows)
{
	char *condition = scope_rows__during_call(rows, "sample_id");
	int err;

	if (!condition)
		return -ENOMEM;
	err = database__execute(
		rows->database,
		"CREATE TEMP VIEW markers AS SELECT * FROM main.markers WHERE id > 0%z%s%s",
		condition, rows->whose_markers, rows->marker_time);
	return err   ?:
		       database__execute(
			       rows->database,
			       "CREATE TEMP VIEW transactions AS SELECT * FROM main.transactions x "
			       "WHERE EXISTS (SELECT 1 FROM temp.samples s WHERE s.id = x.id)");
}

int scope_rows__hide_others(const struct scope_rows *rows)
{
	int err = hide_samples(rows) ?: hide_calls(rows);

	return err ?: hide_details(rows);
}

int scope_rows__fail_as_empty(const struct scope_rows *rows)
{
	struct database *database = rows->database;
	int64_t first = 0;

	if (scope__has_time(rows->scope))
		database__integer(
			database, &first,
			database__has_rows(database, "calls") ?
				"SELECT call_time FROM main.calls WHERE id > 0 AND call_time > 0" :
				"SELECT time FROM main.samples WHERE id > 0 AND time > 0");
	if (first)
		return database__lacks(
			database,
			"nothing ran in that part of the trace, which starts at %lld.%09lld",
			(long long)(first / NSEC_PER_SEC), (long long)(first % NSEC_PER_SEC));
	return database__lacks(database, "nothing ran in that part of the trace");
}

void scope_rows__free(struct scope_rows *rows)
{
	sqlite3_free(rows->who);
	sqlite3_free(rows->whose_markers);
	sqlite3_free(rows->sample_time);
	sqlite3_free(rows->call_time);
	sqlite3_free(rows->marker_time);
	sqlite3_free(rows->events);
	vector__free(&rows->subtree.calls);
	vector__free(&rows->subtree.threads);
}
