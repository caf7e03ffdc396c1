// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/changes.h"
#include "report/ask/first_difference.h"
#include "report/reports.h"

static int say_branch(struct report *report, struct database *database, int64_t sample)
{
	sqlite3_stmt *row;
	int err;

	if (!sample) {
		report__say(report, "  %s: no more branches", database->path);
		return 0;
	}
	err = first_difference__describe(database, sample, &row);
	if (database__next_row(database, row, &err))
		report__say(report, "  %s: %s", database->path, statement__text(row, 0));
	sqlite3_finalize(row);
	return err;
}

static int say_difference(struct report *report, struct database *databases[2], const char *opening,
			  const struct difference *difference)
{
	if (!difference->found) {
		report__say(report, "%s take the same branches.", opening);
		return 0;
	}
	report__say(report, "%s part after %s of thread %zu:", opening,
		    quantity__count(difference->alike, "%s branch", "%s branches").text,
		    difference->thread + 1);
	return say_branch(report, databases[0], difference->samples[0]) ?:
		       say_branch(report, databases[1], difference->samples[1]);
}

static int say_first_difference(struct report *report, struct database *other)
{
	struct database *databases[2] = { report->question.database, other };
	struct first_difference first;
	int err = first_difference__find(&first, databases);

	if (err)
		return err;
	if (first.lacks_branches) {
		report__say(report,
			    "%s was exported without its branches, so where the runs part "
			    "is not known.",
			    first.lacks_branches->path);
		return 0;
	}
	err = say_difference(report, databases, "The runs", &first.anywhere);
	if (err || !first.anywhere.in_library)
		return err;
	return say_difference(report, databases, "Outside libraries, they",
			      &first.outside_libraries);
}

static int compare(struct report *report, struct question *after)
{
	struct question *before = &report->question;
	sqlite3_stmt *rows;
	int err = changes__prepare(before, after);

	if (err)
		return err;
	report__say(report, "From %s (%s) to %s (%s): %+.2f%%", before->database->path,
		    quantity__cost(before, before->whole).text, after->database->path,
		    quantity__cost(after, after->whole).text,
		    100.0 * (double)(after->whole - before->whole) / (double)before->whole);
	err = changes__list(before, report->options->sort ?: "self",
			    report__row_limit(report, USUAL_ROWS), &rows);
	if (!err)
		err = report__list(report, rows);
	if (err || report->options->sql)
		return err;
	report__say(report, "%s", report->rows_listed ? "" : "No function changed.");
	if (!question__is_sampled(before))
		return say_first_difference(report, after->database);
	report__say(report, "Samples do not show where two runs part; that takes branch traces.");
	return 0;
}

int report__diff(struct report *report)
{
	struct database other;
	struct question after = { &other, .wanted_metric = report->options->metric };
	int err = database__open(&other, report->options->subject,
				 report->question.database->error);

	if (!err) {
		question__warn_if_incomplete(&after);
		err = compare(report, &after);
	}
	database__close(&other);
	return err;
}
