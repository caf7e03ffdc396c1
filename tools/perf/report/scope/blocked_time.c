// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/scope/blocked_time.h"

#include "report/ask/syscalls.h"

/* The condition on syscalls, but for the paths of a call. The caller frees it. */
static char *condition_of(const struct scope_rows *rows)
{
	const struct scope *scope = rows->scope;
	char *of_call = scope_rows__during_call(rows, "sample_id");

	if (!of_call || !scope__has_time(scope))
		return of_call ? sqlite3_mprintf("%z%s%s", of_call, rows->who, rows->marker_time) :
				 NULL;
	return sqlite3_mprintf("%z%s AND time + coalesce(duration, 0) >= %lld AND time <= %lld",
			       of_call, rows->who, (long long)min(scope->from_time, INT64_MAX),
			       (long long)min(scope->to_time ?: INT64_MAX, INT64_MAX));
}

static char *duration_of(const struct scope_rows *rows)
{
	return syscalls__duration_within(min(rows->scope->from_time, INT64_MAX),
					 min(rows->scope->to_time, INT64_MAX));
}

int blocked_time__hide_others(const struct scope_rows *rows)
{
	struct database *database = rows->database;
	char *condition, *duration;
	int err;

	if (!scope__picks_rows(rows->scope) || !database__has_table(database, "last_frames"))
		return 0;
	condition = condition_of(rows);
	duration = duration_of(rows);
	err = condition && duration ? 0 : -ENOMEM;
	/* While a coroutine waits, its thread's system calls are on other paths. */
	if (!err)
		err = database__execute(
			database,
			"CREATE TEMP VIEW syscalls AS SELECT * FROM main.syscalls WHERE id > 0%s%s",
			condition,
			rows->scope->call ?
				" AND call_path_id IN (SELECT id FROM temp.call_paths)" :
				"");
	if (!err)
		err = database__execute(
			database,
			"CREATE TEMP VIEW syscall_totals AS SELECT min(id) AS id, call_path_id, name, "
			"count(*) AS calls, count(error) AS errors, sum(%s) AS time "
			"FROM temp.syscalls GROUP BY call_path_id, name",
			duration);
	if (!err)
		err = database__execute(
			database,
			"CREATE TEMP VIEW last_stacks AS SELECT * FROM main.last_stacks WHERE id > 0%s",
			rows->who);
	sqlite3_free(condition);
	sqlite3_free(duration);
	return err;
}

int blocked_time__by_path(const struct scope_rows *rows, sqlite3_stmt **paths)
{
	char *condition, *duration;
	int err = syscalls__check(rows->database);

	*paths = NULL;
	if (err)
		return err;
	if (!scope__picks_rows(rows->scope))
		return database__query(rows->database, paths,
				       "SELECT call_path_id, time FROM main.syscall_totals");
	condition = condition_of(rows);
	duration = duration_of(rows);
	err = condition && duration ? 0 : -ENOMEM;
	if (!err)
		err = database__query(rows->database, paths,
				      "SELECT call_path_id, %s FROM main.syscalls WHERE id > 0%s",
				      duration, condition);
	sqlite3_free(condition);
	sqlite3_free(duration);
	return err;
}
