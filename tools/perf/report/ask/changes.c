// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/changes.h"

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

int changes__prepare(struct question *before, struct question *after)
{
	const char *path = after->database->path;
	sqlite3_stmt *attach;
	int err = choose_shared_metric(before, after);

	if (err)
		return err;
	err = question__prepare(before, &attach, "ATTACH '%s%q' AS other",
				path[0] == '/' ? "" : "./", path);
	database__next_row(before->database, attach, &err);
	sqlite3_finalize(attach);
	return err;
}

/* Functions are matched by name alone, since the two programs may be two files. */
int changes__list(struct question *before, const char *sort, int64_t limit, sqlite3_stmt **rows)
{
	return question__prepare(
		before, rows,
		"WITH both AS (\n"
		"  SELECT name, dso, %s_$ AS old, 0 AS new, calls AS old_calls, 0 AS new_calls\n"
		"  FROM main.functions_view\n"
		"  UNION ALL SELECT name, dso, 0, %s_$, 0, calls FROM other.functions_view)\n"
		"SELECT sum(new - old) AS change_$,\n"
		"       round(100.0 * sum(new - old) / sum(old), 2) AS change_pct,\n"
		"       sum(old) AS before_$, sum(new) AS after_$,\n"
		"%s"
		"       name AS function, group_concat(DISTINCT dso) AS dso\n"
		"FROM both GROUP BY name, iif(name = 'unknown', dso, NULL)\n"
		"HAVING sum(new - old) OR sum(new_calls - old_calls)\n"
		"ORDER BY abs(change_$) DESC, name LIMIT %lld",
		sort, sort,
		!question__is_sampled(before) ?
			"       sum(old_calls) AS before_calls, sum(new_calls) AS after_calls,\n" :
			"",
		(long long)limit);
}
