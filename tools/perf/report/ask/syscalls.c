// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/syscalls.h"

/* In SQL, the row of symbols_view that is called y only makes system calls for others. */
#define IS_WRAPPER                                                                         \
	"(y.dso GLOB 'libc[.-]*' OR y.dso GLOB 'ld-*' OR y.dso GLOB 'libpthread[.-]*'\n"   \
	"       OR y.dso GLOB 'libstdc++.*' OR y.name GLOB '__*' OR y.name GLOB '_IO_*'\n" \
	"       OR y.name GLOB 'syscall.*' OR y.name GLOB '*/syscall.*'\n"                 \
	"       OR y.name = 'unknown' OR y.name IN (SELECT name FROM main.syscall_totals))"

/*
 * Defines "callers": each call path that has system calls, with the innermost function on it
 * that is no wrapper. Takes a choice's functions twice. Each path is visited once, however deep.
 */
#define WITH_CALLERS                                                                      \
	"WITH RECURSIVE needed(id) AS (\n"                                                \
	"  SELECT call_path_id FROM syscall_totals\n"                                     \
	"  UNION SELECT parent_id FROM needed JOIN main.call_paths USING (id)),\n"        \
	"paths(id, own, innermost, is_chosen) AS (\n"                                     \
	"  SELECT id, NULL, NULL, %d FROM (SELECT 0 AS id UNION SELECT 1)\n"              \
	"  UNION ALL\n"                                                                   \
	"  SELECT p.id, iif(" IS_WRAPPER ", own, y.id),\n"                                \
	"         y.id, is_chosen OR p.symbol_id IN %s\n"                                 \
	"  FROM paths CROSS JOIN main.call_paths p ON p.parent_id = paths.id\n"           \
	"  LEFT JOIN symbols_view y ON y.id = p.symbol_id\n"                              \
	"  WHERE p.id > max(paths.id, 1) AND +p.id IN needed),\n"                         \
	"callers AS MATERIALIZED (\n"                                                     \
	"  SELECT paths.id AS call_path_id, y.id AS caller_id, y.name AS caller, y.dso\n" \
	"  FROM paths LEFT JOIN symbols_view y ON y.id = coalesce(own, innermost)\n"      \
	"  WHERE is_chosen)"
#define CALLERS_UNDER(functions) !(functions), (functions) ?: "()"

int syscalls__check(struct database *database)
{
	int64_t has_any;
	int err;

	if (!database__has_table(database, "syscall_totals"))
		return database__lacks(database,
				       "has no table of system calls; export its recording again");
	err = database__integer(database, &has_any, "SELECT 1 FROM main.syscall_totals");
	if (err || has_any)
		return err;
	if (database__has_only_windows(database))
		return database__lacks(
			database, "has no system calls: the calls that --only traced made none");
	return database__lacks(database,
			       "has no system calls; the software engine records them, and so does "
			       "'perf record -g -e raw_syscalls:*'");
}

int syscalls__sum(struct database *database, const char *functions, struct syscall_sum *sum)
{
	sqlite3_stmt *row;
	int err;

	*sum = (struct syscall_sum){};
	if (functions)
		err = database__query(database, &row,
				      WITH_CALLERS
				      "SELECT total(calls), total(errors), total(time) "
				      "FROM syscall_totals JOIN callers USING (call_path_id)",
				      CALLERS_UNDER(functions));
	else
		err = database__query(
			database, &row,
			"SELECT total(calls), total(errors), total(time) FROM syscall_totals");
	if (database__next_row(database, row, &err))
		*sum = (struct syscall_sum){ sqlite3_column_int64(row, 0),
					     sqlite3_column_int64(row, 1),
					     sqlite3_column_int64(row, 2) };
	sqlite3_finalize(row);
	return err;
}

int syscalls__by_name(struct question *question, const struct syscall_choice *choice,
		      sqlite3_stmt **rows)
{
	return question__prepare(
		question, rows,
		WITH_CALLERS
		",\nfailures AS MATERIALIZED (\n"
		"  SELECT name, caller_id, group_concat(error, ' ') AS error\n"
		"  FROM (SELECT name, caller_id, error FROM syscalls JOIN callers USING (call_path_id)\n"
		"        WHERE error NOT NULL GROUP BY 1, 2, 3 ORDER BY count(*) DESC, error)\n"
		"  GROUP BY 1, 2)\n"
		"SELECT round(100.0 * sum(time) / sum(sum(time)) OVER (), 2) AS share_pct,\n"
		"       sum(time) AS time, sum(calls) AS calls, nullif(sum(errors), 0) AS errors,\n"
		"       t.name AS syscall, caller, dso, error\n"
		"FROM syscall_totals t JOIN callers c USING (call_path_id)\n"
		"LEFT JOIN failures f ON f.name = t.name AND f.caller_id IS c.caller_id\n"
		"GROUP BY t.name, c.caller_id ORDER BY 2 DESC, 3 DESC, t.name, c.caller_id LIMIT %lld",
		CALLERS_UNDER(choice->functions), (long long)choice->limit);
}

char *syscalls__duration_within(int64_t from_time, int64_t to_time)
{
	if (!from_time && !to_time)
		return sqlite3_mprintf("coalesce(duration, 0)");
	return sqlite3_mprintf("coalesce(min(time + duration, %lld) - max(time, %lld), 0)",
			       (long long)(to_time ?: INT64_MAX), (long long)from_time);
}

int syscalls__futexes(struct question *question, const struct syscall_choice *choice,
		      sqlite3_stmt **rows)
{
	char *duration = syscalls__duration_within(choice->from_time, choice->to_time);

	*rows = NULL;
	if (!duration)
		return -ENOMEM;
	return question__prepare(
		question, rows,
		WITH_CALLERS
		"\nSELECT sum(waited) AS time, count(*) AS waits, max(waited) AS longest_time,\n"
		"       count(DISTINCT thread_id) AS threads, printf('0x%%x', arg0) AS address, pid,\n"
		"       caller, dso -- of the longest wait\n"
		"FROM (SELECT *, %z AS waited FROM syscalls s\n"
		"      WHERE " IS_FUTEX_WAIT ") JOIN callers USING (call_path_id)\n"
		"LEFT JOIN threads t ON t.id = thread_id\n"
		"GROUP BY t.process_id, arg0 ORDER BY 1 DESC, pid, arg0 LIMIT %lld",
		CALLERS_UNDER(choice->functions), duration, (long long)choice->limit);
}

int syscalls__slowest(struct question *question, const struct syscall_choice *choice,
		      sqlite3_stmt **rows)
{
	return question__prepare(
		question, rows,
		WITH_CALLERS
		"\nSELECT duration AS time, t.tid,\n"
		"       printf('%%d.%%09d', time / 1000000000, time %% 1000000000) AS start,\n"
		"       " SYSCALL_TEXT " AS syscall,\n"
		"       path || coalesce(' ' || path2, '') AS path,\n"
		"       coalesce(error, iif(result >> 32 > 0, printf('0x%%x', result), result),\n"
		"                iif(duration NOT NULL, 'no return', NULL)) AS result, caller\n"
		"FROM (SELECT * FROM syscalls WHERE +call_path_id IN (SELECT call_path_id FROM callers)\n"
		"      ORDER BY duration DESC, id LIMIT %lld) s JOIN callers USING (call_path_id)\n"
		"LEFT JOIN threads t ON t.id = thread_id ORDER BY duration DESC, s.id",
		CALLERS_UNDER(choice->functions), (long long)choice->limit);
}
