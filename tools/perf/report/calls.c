// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/calls.h"
#include "report/draw/histogram.h"
#include "report/reports.h"

static int describe_costs(struct report *report, const struct subject *subject,
			  struct distribution *spread)
{
	struct question *question = &report->question;
	int err = calls__distribution(question, subject->ids, spread);

	if (err)
		return err;
	if (!spread->calls)
		return database__lacks(question->database, "the export kept no call of '%s'",
				       subject->name);
	report__say(report, "%s: %s; median %s, p99 %s, least %s, most %s", subject->name,
		    quantity__count(spread->calls, "%s call", "%s calls").text,
		    quantity__cost(question, spread->median).text,
		    quantity__bare_cost(question, spread->p99).text,
		    quantity__bare_cost(question, spread->least).text,
		    quantity__bare_cost(question, spread->most).text);
	if (report->options->format == LISTING_TABLE) {
		histogram__print(report->out, question, spread);
		fputc('\n', report->out);
	}
	return 0;
}

static int list_calls(struct report *report, const struct subject *subject)
{
	struct distribution spread;
	sqlite3_stmt *rows;
	int err = calls__warn_if_filtered(report->question.database) ?:
			  report__note_rest(report->options, report->question.database, subject);

	if (!err && !report->options->sql)
		err = describe_costs(report, subject, &spread);
	if (err)
		return err;
	err = calls__costliest(&report->question, subject->ids,
			       report->options->sql ? NULL : &spread, NULL,
			       report__row_limit(report, USUAL_ROWS), &rows);
	return err ?: report__list(report, rows);
}

int report__calls(struct report *report)
{
	struct subject subject;
	int err = calls__check_not_inlined(report->question.database, report->options->subject);

	if (!err)
		err = report__enter_scope(report, SCOPE_TOTALS) ?:
			      calls__choose_metric(&report->question);
	if (err)
		return err;
	err = subject__find(&subject, &report->question, report->options->subject) ?:
		      list_calls(report, &subject);
	subject__free(&subject);
	return err;
}
