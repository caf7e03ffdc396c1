// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/events.h"

/* A part of a trace that has no such rows gets an empty table, and no advice on recording. */
static bool lacks(const struct question *question, const char *table)
{
	return !question->sql_out && !question->database->is_partial &&
	       !database__has_rows(question->database, table);
}

int events__aborts(struct question *question, int64_t limit, sqlite3_stmt **rows)
{
	*rows = NULL;
	if (lacks(question, "transactions"))
		return database__lacks(
			question->database,
			"has no aborted transactions; they are recorded on a CPU with "
			"TSX, by Intel PT or by 'perf record --transaction -W', "
			"and left out by 'export --no-samples'");
	return question__prepare(
		question, rows,
		"SELECT count(*) AS aborts,\n"
		"       round(100.0 * count(*) / sum(count(*)) OVER (), 2) AS share_pct,\n"
		"       sum(weight) AS total_weight, symbol AS function, dso, flags,"
		" abort_code\n"
		"FROM transactions_view GROUP BY symbol_id, flags, abort_code\n"
		"ORDER BY total_weight DESC, aborts DESC, symbol_id LIMIT %lld",
		(long long)limit);
}

int events__markers(struct question *question, int64_t limit, sqlite3_stmt **rows)
{
	*rows = NULL;
	if (lacks(question, "markers"))
		return database__lacks(question->database,
				       "has no markers; perf_db_mark() in a program and "
				       "'perf-db mark' in a script add them");
	return question__prepare(
		question, rows,
		"SELECT time - first_value(time) OVER (ORDER BY id) AS elapsed_time,\n"
		"       tid, text, counter, value, delta\n"
		"FROM markers_view ORDER BY id LIMIT %lld",
		(long long)limit);
}
