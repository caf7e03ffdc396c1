// SPDX-License-Identifier: GPL-2.0-or-later
/* The reports that are the rows of one question. */
#include "report/ask/events.h"
#include "report/ask/functions.h"
#include "report/draw/callgrind.h"
#include "report/reports.h"

int report__top(struct report *report)
{
	const struct report_options *options = report->options;
	sqlite3_stmt *rows;
	int err = report__enter_totals(&report->question, &report->options->scope);

	if (err)
		return err;
	err = functions__top(&report->question, options->sort ?: "self", options->dso,
			     report__row_limit(report, USUAL_ROWS), &rows);
	if (!err)
		err = report__list(report, rows);
	return err ?: report__explain_time(report, NULL);
}

static int list_neighbours(struct report *report, const struct subject *subject,
			   enum neighbours which)
{
	sqlite3_stmt *rows;
	int err = functions__check_edges(&report->question);

	if (err)
		return err;
	report__introduce(report, subject);
	err = functions__neighbours(&report->question, subject, which,
				    report__row_limit(report, ALL_ROWS), &rows);
	if (!err)
		err = report__list(report, rows);
	if (!err && !report->rows_listed)
		report__say(report, "It has no %s in this trace.",
			    which == CALLERS ? "callers" : "callees");
	return err ?: report__explain_time(report, subject);
}

static int report_neighbours(struct report *report, enum neighbours which)
{
	struct subject subject;
	int err = report__enter_totals(&report->question, &report->options->scope);

	if (err)
		return err;
	err = subject__find(&subject, &report->question, report->options->subject) ?:
		      report__note_rest(report->options, report->question.database, &subject);
	if (!err)
		err = list_neighbours(report, &subject, which);
	subject__free(&subject);
	return err;
}

int report__callers(struct report *report)
{
	return report_neighbours(report, CALLERS);
}

int report__callees(struct report *report)
{
	return report_neighbours(report, CALLEES);
}

int report__loops(struct report *report)
{
	sqlite3_stmt *rows;
	int err = report__enter_scope(report, SCOPE_TOTALS | SCOPE_LOOPS);

	if (!err)
		err = question__choose_metric(&report->question) ?:
			      question__note_if_filtered(&report->question);
	if (err)
		return err;
	err = functions__loops(&report->question, report->options->dso,
			       report__row_limit(report, USUAL_ROWS), &rows);
	return err ?: report__list(report, rows);
}

int report__callgrind(struct report *report)
{
	sqlite3_stmt *rows = NULL;
	int err = report__enter_totals(&report->question, &report->options->scope) ?:
			  functions__outline(&report->question, &rows);

	if (rows)
		err = callgrind__print(report->out, &report->question, rows);
	sqlite3_finalize(rows);
	return err;
}

int report__aborts(struct report *report)
{
	sqlite3_stmt *rows;
	int err = report__enter_scope(report, SCOPE_ROWS) ?:
			  events__aborts(&report->question, report__row_limit(report, ALL_ROWS),
					 &rows);

	return err ?: report__list(report, rows);
}

int report__markers(struct report *report)
{
	sqlite3_stmt *rows;
	int err = report__enter_scope(report, SCOPE_ROWS) ?:
			  events__markers(&report->question, report__row_limit(report, ALL_ROWS),
					  &rows);

	return err ?: report__list(report, rows);
}
