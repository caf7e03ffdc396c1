// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "report/ask/parting.h"

#define USUAL_ROWS 20

/* Both traces must have the metric. If the first one's best is not in the second, that decides. */
static int choose_shared_metric(struct report *before, struct report *after)
{
	struct report_options options = *before->options;
	struct report other = { &options, .database = after->database };
	int err = report__choose_metric(before) ?: report__choose_metric(after);

	if (err || !strcmp(before->metric, after->metric))
		return err;
	if (!report__is_sampled(before) && !report__is_sampled(after))
		before->metric = "branches";
	options.metric = before->metric;
	err = report__choose_metric(&other);
	if (err)
		return err;
	*after = (struct report){ after->options, after->database, NULL, other.metric,
				  other.whole };
	return database__integer(before->database, &before->whole,
				 "SELECT total_%s FROM call_path_totals WHERE id = 1",
				 before->metric);
}

static int attach(struct report *report, const char *path)
{
	sqlite3_stmt *statement;
	int err = report__prepare(report, &statement, "ATTACH '%s%q' AS other",
				  path[0] == '/' ? "" : "./", path);

	if (statement)
		err = database__step(report->database, statement);
	sqlite3_finalize(statement);
	return err;
}

/* Functions are matched by name alone, since the two programs may be two files. */
static int64_t list_changes(struct report *report)
{
	const char *sort = report->options->sort ?: "self";

	return report__list(
		report,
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
		!report__is_sampled(report) ?
			"       sum(old_calls) AS before_calls, sum(new_calls) AS after_calls,\n" :
			"",
		report__row_limit(report, USUAL_ROWS));
}

static int compare(struct report *before, struct report *after)
{
	int64_t rows = choose_shared_metric(before, after) ?: attach(before, after->database->path);

	if (rows)
		return (int)rows;
	report__say(before, "From %s (%s) to %s (%s): %+.2f%%", before->database->path,
		    report__cost(before, before->whole).text, after->database->path,
		    report__cost(after, after->whole).text,
		    100.0 * (double)(after->whole - before->whole) / (double)before->whole);
	rows = list_changes(before);
	if (rows < 0 || before->options->sql)
		return (int)rows;
	report__say(before, "%s", rows ? "" : "No function changed.");
	if (!report__is_sampled(before))
		return parting__report(before, after->database);
	report__say(before, "Samples do not show where two runs part; that takes branch traces.");
	return 0;
}

int report__diff(struct report *report)
{
	struct database other;
	struct report after = { report->options, .database = &other };
	int err = database__open(&other, report->options->subject, report->database->error);

	if (!err) {
		report__warn_if_incomplete(&other);
		err = compare(report, &after);
	}
	database__close(&other);
	return err;
}
