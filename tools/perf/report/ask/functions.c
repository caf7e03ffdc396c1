// SPDX-License-Identifier: GPL-2.0-or-later
/* The reports that read one small table of totals. */
#include <string.h>

#include "report/ask/report.h"
#include "report/ask/subject.h"

#define USUAL_ROWS 20

/* A condition to add to a WHERE clause, which the caller frees. "libc" will do for libc.so.6. */
static int dso_condition(struct report *report, char **condition)
{
	const char *dso = report->options->dso;
	int64_t exact, library;
	int err;

	*condition = NULL;
	if (!dso)
		return 0;
	err = database__integer(report->database, &exact,
				"SELECT 1 FROM dsos WHERE short_name = %Q", dso);
	if (!err)
		err = database__integer(report->database, &library,
					"SELECT 1 FROM dsos WHERE instr(short_name, '%q.so') = 1",
					dso);
	if (err)
		return err;
	if (!exact && !library)
		return report__lacks(report, "no dso '%s'; see 'select short_name from dsos'", dso);
	*condition = sqlite3_mprintf(exact ? " AND dso = %Q" : " AND instr(dso, '%q.so') = 1", dso);
	return *condition ? 0 : -ENOMEM;
}

int report__top(struct report *report)
{
	const char *sort = report->options->sort ?: "self";
	char key[32] = "calls", *condition;
	int err = report__choose_metric(report);
	int64_t rows;

	if (err)
		return err;
	if (strcmp(sort, "calls") != 0)
		snprintf(key, sizeof(key), "%s_%s", sort, report->metric);
	else if (report__is_sampled(report))
		return report__lacks(report,
				     "samples do not count calls; that takes a branch trace");
	err = dso_condition(report, &condition);
	if (err)
		return err;
	rows = report__list(report,
			    "SELECT round(100.0 * self_$ / whole, 2) AS self_pct, self_$,\n"
			    "       round(100.0 * total_$ / whole, 2) AS total_pct, total_$,\n"
			    "       %sname AS function, dso, " SOURCE_OF_F " AS source\n"
			    "FROM functions_view f,\n"
			    "     (SELECT total_$ AS whole FROM call_path_totals WHERE id = 1)\n"
			    "WHERE (total_$ > 0 OR calls > 0)%z\n"
			    "ORDER BY %s DESC, f.id LIMIT %lld",
			    report__is_sampled(report) ? "" : "calls, ", condition, key,
			    report__row_limit(report, USUAL_ROWS));
	return (int)min(rows, 0);
}

/* @listed and @given are the two ends of an edge: "caller" and "callee". */
static int list_edges(struct report *report, const char *listed, const char *given)
{
	struct subject subject = { 0 };
	int64_t rows = report__choose_metric(report) ?: subject__find(&subject, report);

	if (!rows && report__is_sampled(report) &&
	    !database__has_rows(report->database, "call_edges"))
		rows = report__lacks(report, "its samples have no call chains; record with -g");
	if (!rows) {
		subject__introduce(&subject, report);
		rows = report__list(
			report,
			"WITH subject AS %s\n"
			"SELECT round(100.0 * sum(e.total_$) /\n"
			"             (SELECT sum(total_$) FROM functions WHERE id IN subject), 2)"
			" AS share_pct,\n"
			"       sum(e.total_$) AS total_$, %sf.name AS %s, f.dso,\n"
			"       " SOURCE_OF_F " AS source\n"
			"FROM call_edges e JOIN functions_view f ON f.id = e.%s_id\n"
			"WHERE e.%s_id IN subject\n"
			"GROUP BY f.id ORDER BY 2 DESC, f.id LIMIT %lld",
			subject.ids, report__is_sampled(report) ? "" : "sum(e.calls) AS calls, ",
			listed, listed, given, report__row_limit(report, 0));
	}
	if (!rows)
		report__say(report, "It has no %ss in this trace.", listed);
	subject__free(&subject);
	return (int)min(rows, 0);
}

int report__callers(struct report *report)
{
	return list_edges(report, "caller", "callee");
}

int report__callees(struct report *report)
{
	return list_edges(report, "callee", "caller");
}

int report__loops(struct report *report)
{
	int err = report__choose_metric(report);
	char *condition;
	int64_t rows;

	if (err)
		return err;
	if (report__is_sampled(report) && !database__has_rows(report->database, "loops"))
		return report__lacks(report,
				     "samples do not show loops; that takes a branch trace");
	err = dso_condition(report, &condition);
	if (err)
		return err;
	rows = report__list(
		report,
		"SELECT round(100.0 * iterations / (SELECT sum(iterations) FROM loops), 2)"
		" AS share_pct,\n"
		"       iterations, symbol AS function,"
		" printf('0x%%x', sym_offset) AS sym_offset, dso,\n"
		"       " SOURCE_OF_F " AS source\n"
		"FROM loops_view f WHERE iterations > 0%z\n"
		"ORDER BY iterations DESC, id LIMIT %lld",
		condition, report__row_limit(report, USUAL_ROWS));
	return (int)min(rows, 0);
}
