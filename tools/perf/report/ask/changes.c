// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/changes.h"

#include <string.h>

#include "report/ask/base_name.h"
#include "report/ask/subject.h"

static int choose_metrics(struct question *before, struct question *after)
{
	return question__choose_metric(before) ?: question__choose_metric(after);
}

static int choose_shared_metric(struct question *before, struct question *after)
{
	int err = choose_metrics(before, after);

	if (err || before->metric == after->metric)
		return err;
	/* Every branch trace has branches. Otherwise @after fails, and says what it lacks. */
	if (question__is_sampled(before) || question__is_sampled(after))
		after->wanted_metric = before->metric->name;
	else
		after->wanted_metric = "branches";
	err = question__choose_metric(after);
	if (err)
		return err;
	before->metric = after->metric;
	return database__integer(before->database, &before->whole,
				 "SELECT total_%s FROM call_path_totals WHERE id = 1",
				 before->metric->name);
}

/* Copies the rows of a view from one connection to a TEMP table of the other. */
static int copy_view(struct database *to, struct database *from, const char *view,
		     const char *columns, const char *metric)
{
	char *names = sqlite3_mprintf(columns, metric, metric);
	char *sql = sqlite3_mprintf("INSERT INTO temp.other_%s VALUES (?, ?, ?, ?, ?)", view);
	sqlite3_stmt *row = NULL, *insert = NULL;
	int err = names && sql ?
			  database__execute(to, "CREATE TEMP TABLE other_%s (%s)", view, names) :
			  -ENOMEM;

	if (!err)
		err = database__query(from, &row, "SELECT %s FROM %s", names, view) ?:
			      database__prepare_temp(to, &insert, sql);
	while (database__next_row(from, row, &err)) {
		for (int i = 0; i < sqlite3_column_count(row); i++)
			sqlite3_bind_value(insert, i + 1, sqlite3_column_value(row, i));
		err = database__insert(to, insert, NULL, 0);
	}
	sqlite3_finalize(row);
	sqlite3_finalize(insert);
	sqlite3_free(names);
	sqlite3_free(sql);
	return err;
}

int changes__prepare(struct question *before, struct question *after)
{
	const char *path = after->database->path;
	sqlite3_stmt *attach;
	int err = choose_shared_metric(before, after);

	if (err)
		return err;
	/* A scope's totals are TEMP tables of its connection, which ATTACH would not show. */
	if (before->database->is_rebuilt)
		return copy_view(before->database, after->database, "functions_view", "name, dso, calls, self_%s, total_%s", after->metric->name) ?:
		       copy_view(before->database, after->database, "call_edges_view", "caller, callee, callee_dso, calls, total_%s", after->metric->name);
	err = question__prepare(before, &attach, "ATTACH '%s%q' AS other",
				path[0] == '/' ? "" : "./", path);
	database__next_row(before->database, attach, &err);
	sqlite3_finalize(attach);
	return err;
}

/*
 * The edges between functions, without one from a clone back to the f that called it: that cost is
 * already in the edge from f. The format takes the prefix of the view's name twice.
 */
#define EDGES                                                                             \
	"%scall_edges_view e WHERE callee != caller AND NOT (instr(caller, callee) = 1\n" \
	"      AND substr(caller, length(callee) + 1, 1) IN ('.', ' ') AND EXISTS\n"      \
	"      (SELECT 1 FROM %scall_edges_view WHERE caller = e.callee AND callee = e.caller))"

/*
 * Functions are matched by base name alone, since the two programs may be two files. An edge
 * between f and a clone is taken off again: it is in both totals, and "f.part.0" is no new call.
 */
int changes__list(struct question *before, const char *sort, int64_t limit, sqlite3_stmt **rows)
{
	const char *other = before->database->is_rebuilt ? "other_" : "other.";
	int is_total = !strcmp(sort, "total");

	/* clang-format off */
	return question__prepare(
		before, rows,
		"WITH costs(name, dso, caller, old, new, old_calls, new_calls) AS (\n"
		"  SELECT name, dso, NULL, %s_$, 0, calls, 0 FROM functions_view\n"
		"  UNION ALL SELECT name, dso, NULL, 0, %s_$, 0, calls FROM %sfunctions_view\n"
		"  UNION ALL SELECT callee, callee_dso, caller, -total_$ * %d, 0,\n"
		"    -calls * (callee GLOB '*.part.*'), 0 FROM " EDGES "\n"
		"  UNION ALL SELECT callee, callee_dso, caller, 0, -total_$ * %d,\n"
		"    0, -calls * (callee GLOB '*.part.*') FROM " EDGES "),\n"
		"named AS (SELECT *, " BASE_NAME("name") " AS base FROM costs)\n"
		"SELECT sum(new - old) AS change_$,\n"
		"       round(100.0 * sum(new - old) / sum(old), 2) AS change_pct,\n"
		"       sum(old) AS before_$, sum(new) AS after_$,\n"
		"%s"
		"       base AS function, group_concat(DISTINCT dso) AS dso\n"
		"FROM named WHERE caller IS NULL OR base = " BASE_NAME("caller") "\n"
		"GROUP BY base, iif(base = 'unknown', dso, NULL)\n"
		"HAVING sum(new - old) OR sum(new_calls - old_calls)\n"
		"ORDER BY abs(change_$) DESC, base LIMIT %lld",
		sort, sort, other, is_total, "", "", is_total, other, other,
		question__is_sampled(before) ? "" :
			"       sum(old_calls) AS before_calls, sum(new_calls) AS after_calls,\n",
		(long long)limit);
	/* clang-format on */
}

/*
 * A function and its clones may call each other, so their totals cannot be added. This adds those
 * of the outermost call paths: the ones from which the root is reached without meeting another.
 */
static int total_of_family(struct question *question, const char *family, int64_t *total)
{
	return database__integer(
		question->database, total,
		"WITH RECURSIVE climb(id, above) AS (SELECT id, parent_id FROM call_paths WHERE symbol_id IN (%s) "
		"UNION SELECT climb.id, parent_id FROM climb JOIN call_paths p ON p.id = above "
		"WHERE above > 1 AND symbol_id NOT IN (%s)) "
		"SELECT sum(total_%s) FROM climb JOIN call_path_totals USING (id) WHERE above <= 1",
		family, family, question->metric->name);
}

int changes__total_of(struct question *question, const char *function, int64_t *total)
{
	struct subject subject;
	char *family = NULL;
	int err = subject__find(&subject, question, function);

	*total = subject.total;
	if (!err)
		err = database__text(
			question->database, &family,
			"WITH named AS (SELECT *, " BASE_NAME(
				"name") " AS base FROM functions_view) "
					"SELECT group_concat(id) FROM named WHERE (base, dso) IN (SELECT base, dso FROM named WHERE id IN %s)",
			subject.ids);
	if (!err && strchr(family, ','))
		err = total_of_family(question, family, total);
	sqlite3_free(family);
	subject__free(&subject);
	return err;
}
