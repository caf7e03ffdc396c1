// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/functions.h"

#include <string.h>

int functions__dso_condition(struct question *question, const char *dso, char **condition)
{
	int64_t exact, library;
	int err;

	*condition = NULL;
	if (!dso)
		return 0;
	err = database__integer(question->database, &exact,
				"SELECT 1 FROM dsos WHERE short_name = %Q", dso);
	if (!err)
		err = database__integer(question->database, &library,
					"SELECT 1 FROM dsos WHERE instr(short_name, '%q.so') = 1",
					dso);
	if (err)
		return err;
	if (!exact && !library)
		return database__lacks(question->database,
				       "no dso '%s'; see 'select short_name from dsos'", dso);
	*condition = sqlite3_mprintf(exact ? " AND dso = %Q" : " AND instr(dso, '%q.so') = 1", dso);
	return *condition ? 0 : -ENOMEM;
}

int functions__top(struct question *question, const char *sort, const char *dso, int64_t limit,
		   sqlite3_stmt **rows)
{
	char key[32] = "calls", *condition;
	int err;

	*rows = NULL;
	if (strcmp(sort, "calls") != 0)
		snprintf(key, sizeof(key), "%s_%s", sort, question->metric->name);
	else if (question__is_sampled(question))
		return database__lacks(question->database,
				       "samples do not count calls; that takes a branch trace");
	err = functions__dso_condition(question, dso, &condition);
	if (err)
		return err;
	return question__prepare(
		question, rows,
		"SELECT %sround(100.0 * self_$ / whole, 2) AS self_pct, self_$,\n"
		"       round(100.0 * total_$ / whole, 2) AS total_pct, total_$,\n"
		"       %sname AS function, dso, " SOURCE_OF_F " AS source\n"
		"FROM functions_view f,\n"
		"     (SELECT total_$ AS whole FROM call_path_totals WHERE id = 1)\n"
		"WHERE (total_$ > 0 OR calls > 0)%z\n"
		"ORDER BY %s DESC, f.id LIMIT %lld",
		question->lists_ids ? "f.id, " : "",
		question__is_sampled(question) ? "" : "calls, ", condition, key, (long long)limit);
}

int functions__check_edges(struct question *question)
{
	if (question__lacks_call_chains(question))
		return database__lacks(question->database,
				       "its samples have no call chains; record with -g");
	return 0;
}

int functions__neighbours(struct question *question, const struct subject *subject,
			  enum neighbours which, int64_t limit, sqlite3_stmt **rows)
{
	const char *listed = which == CALLERS ? "caller" : "callee";
	const char *given = which == CALLERS ? "callee" : "caller";

	return question__prepare(
		question, rows,
		"WITH subject AS %s\n"
		"SELECT %sround(100.0 * sum(e.total_$) /\n"
		"             (SELECT sum(total_$) FROM functions WHERE id IN subject), 2)"
		" AS share_pct,\n"
		"       sum(e.total_$) AS total_$, %sf.name AS %s, f.dso,\n"
		"       " SOURCE_OF_F " AS source\n"
		"FROM call_edges e JOIN functions_view f ON f.id = e.%s_id\n"
		"WHERE e.%s_id IN subject\n"
		"GROUP BY f.id ORDER BY sum(e.total_$) DESC, f.id LIMIT %lld",
		subject->ids, question->lists_ids ? "f.id, " : "",
		question__is_sampled(question) ? "" : "sum(e.calls) AS calls, ", listed, listed,
		given, (long long)limit);
}

int functions__loops(struct question *question, const char *dso, int64_t limit, sqlite3_stmt **rows)
{
	char *condition;
	int err;

	*rows = NULL;
	if (question__is_sampled(question) && !database__has_rows(question->database, "loops"))
		return database__lacks(question->database,
				       "samples do not show loops; that takes a branch trace");
	err = functions__dso_condition(question, dso, &condition);
	if (err)
		return err;
	return question__prepare(
		question, rows,
		"SELECT round(100.0 * iterations / (SELECT sum(iterations) FROM loops), 2)"
		" AS share_pct,\n"
		"       iterations, symbol AS function,"
		" printf('0x%%x', sym_offset) AS sym_offset, dso,\n"
		"       " SOURCE_OF_F " AS source\n"
		"FROM loops_view f WHERE iterations > 0%z\n"
		"ORDER BY iterations DESC, id LIMIT %lld",
		condition, (long long)limit);
}

int functions__outline(struct question *question, sqlite3_stmt **rows)
{
	return question__prepare(
		question, rows,
		"SELECT 0 AS is_edge, id, name, dso, file, line, calls, self_$ AS cost, id AS owner\n"
		"FROM functions_view WHERE total_$ > 0 OR calls > 0\n"
		"UNION ALL SELECT 1, f.id, name, dso, file, line, e.calls, e.total_$, e.caller_id\n"
		"FROM call_edges e JOIN functions_view f ON f.id = e.callee_id WHERE e.total_$ > 0\n"
		"ORDER BY owner, is_edge, 2");
}
