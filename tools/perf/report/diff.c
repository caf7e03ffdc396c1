// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/calls.h"
#include "report/ask/changes.h"
#include "report/ask/first_difference.h"
#include "report/draw/quote.h"
#include "report/reports.h"

enum { BEFORE, AFTER, SIDES };

/* Two databases, or two calls of one. */
struct comparison {
	struct report *report;
	struct question *sides[SIDES];
	const char *labels[SIDES];
	char call_labels[SIDES][64];
	/* The cost of the options' subject if there is one, or else the whole. */
	int64_t gated[SIDES];
};

static double percent_change(int64_t before, int64_t after)
{
	return 100.0 * ((double)after - (double)before) / (double)before;
}

static int say_branch(struct comparison *comparison, int side, int64_t sample)
{
	struct database *database = comparison->sides[side]->database;
	sqlite3_stmt *row;
	int err;

	if (!sample) {
		report__say(comparison->report, "  %s: no more branches", comparison->labels[side]);
		return 0;
	}
	err = first_difference__describe(database, sample, &row);
	if (database__next_row(database, row, &err))
		report__say(comparison->report, "  %s: %s", comparison->labels[side],
			    statement__text(row, 0));
	sqlite3_finalize(row);
	return err;
}

static int say_difference(struct comparison *comparison, const char *opening,
			  const struct difference *difference)
{
	if (!difference->found) {
		report__say(comparison->report, "%s take the same branches.", opening);
		return 0;
	}
	report__say(comparison->report, "%s part after %s of thread %zu:", opening,
		    quantity__count(difference->alike, "%s branch", "%s branches").text,
		    difference->thread + 1);
	return say_branch(comparison, BEFORE, difference->samples[BEFORE]) ?:
		       say_branch(comparison, AFTER, difference->samples[AFTER]);
}

static int say_first_difference(struct comparison *comparison)
{
	struct database *databases[SIDES] = { comparison->sides[BEFORE]->database,
					      comparison->sides[AFTER]->database };
	struct report *report = comparison->report;
	struct first_difference first;
	int err;

	if (question__is_sampled(comparison->sides[BEFORE])) {
		report__say(report,
			    "Samples do not show where two runs part; that takes branch traces.");
		return 0;
	}
	err = first_difference__find(&first, databases);
	if (err)
		return err;
	if (first.lacks_branches) {
		report__say(
			report,
			"%s was exported without its branches, so where the runs part is not known.",
			first.lacks_branches->path);
		return 0;
	}
	err = say_difference(comparison, report->options->scope.call ? "The calls" : "The runs",
			     &first.anywhere);
	if (err || !first.anywhere.in_library)
		return err;
	return say_difference(comparison, "Outside libraries, they", &first.outside_libraries);
}

/* Finds the costs that --fail-above is about, and judges them. */
static int judge(struct comparison *comparison)
{
	const struct report_options *options = comparison->report->options;
	int64_t *gated = comparison->gated;

	for (int side = 0; side < SIDES; side++) {
		struct question *question = comparison->sides[side];
		int err = options->subject ?
				  changes__total_of(question, options->subject, &gated[side]) :
				  0;

		if (err)
			return err;
		if (!options->subject)
			gated[side] = question->whole;
	}
	/* With no division, a cost that grew from 0 fails too. */
	comparison->report->grew_too_much = options->fail_above != REPORT_DEFAULT &&
					    100.0 * ((double)gated[AFTER] - (double)gated[BEFORE]) >
						    options->fail_above * (double)gated[BEFORE];
	return 0;
}

static void say_totals(struct comparison *comparison)
{
	const struct question *before = comparison->sides[BEFORE],
			      *after = comparison->sides[AFTER];
	struct report *report = comparison->report;
	const int64_t *gated = comparison->gated;

	report__say(report, "From %s (%s) to %s (%s): %+.2f%%", comparison->labels[BEFORE],
		    quantity__cost(before, before->whole).text, comparison->labels[AFTER],
		    quantity__cost(after, after->whole).text,
		    percent_change(before->whole, after->whole));
	if (report->options->subject)
		report__say(report, "%s, with what it calls: from %s to %s: %+.2f%%",
			    report->options->subject,
			    quantity__bare_cost(before, gated[BEFORE]).text,
			    quantity__cost(after, gated[AFTER]).text,
			    gated[BEFORE] || gated[AFTER] ?
				    percent_change(gated[BEFORE], gated[AFTER]) :
				    0);
}

static void print_json_member(FILE *out, const char *key, struct value value)
{
	fprintf(out, "\"%s\":", key);
	quote__json(out, value);
	fputc(',', out);
}

/* All of the object but the rows, which follow, and its closing brace. */
static void print_json_totals(const struct comparison *comparison)
{
	const struct report *report = comparison->report;
	const int64_t *gated = comparison->gated;
	double limit = report->options->fail_above;
	FILE *out = report->out;

	fputc('{', out);
	print_json_member(out, "metric", value__text(report->question.metric->name));
	print_json_member(out, "function", value__text(report->options->subject));
	print_json_member(out, "before", value__integer(gated[BEFORE]));
	print_json_member(out, "after", value__integer(gated[AFTER]));
	print_json_member(out, "change_pct",
			  (struct value){ VALUE_REAL,
					  .real = percent_change(gated[BEFORE], gated[AFTER]) });
	print_json_member(out, "fail_above",
			  (struct value){ limit == REPORT_DEFAULT ? VALUE_NULL : VALUE_REAL,
					  .real = limit });
	fprintf(out, "\"failed\":%s,\"changes\":", report->grew_too_much ? "true" : "false");
}

static int list_changes(struct comparison *comparison)
{
	struct report *report = comparison->report;
	const struct report_options *options = report->options;
	bool with_totals = options->with_totals && !options->sql;
	sqlite3_stmt *rows;
	int err = changes__list(&report->question, options->sort ?: "self",
				report__row_limit(report, USUAL_ROWS), &rows);

	if (err)
		return err;
	if (with_totals)
		print_json_totals(comparison);
	err = report__list(report, rows);
	if (!err && with_totals)
		fputs("}\n", report->out);
	return err;
}

static int compare(struct comparison *comparison)
{
	struct report *report = comparison->report;
	const struct report_options *options = report->options;
	int err = changes__prepare(comparison->sides[BEFORE], comparison->sides[AFTER]);

	if (err)
		return err;
	if (options->sql)
		return list_changes(comparison);
	err = question__note_if_filtered(comparison->sides[BEFORE]) ?:
		      question__note_if_filtered(comparison->sides[AFTER]);
	if (!err)
		err = judge(comparison);
	if (err)
		return err;
	say_totals(comparison);
	err = list_changes(comparison);
	if (err)
		return err;
	report__say(report, "%s", report->rows_listed ? "" : "No function changed.");
	err = say_first_difference(comparison);
	if (!err && report->grew_too_much) {
		fflush(report->out);
		notice("%s grew by %.2f%%, which is above %g%%", options->subject ?: "the cost",
		       percent_change(comparison->gated[BEFORE], comparison->gated[AFTER]),
		       options->fail_above);
	}
	return err;
}

/* Makes the side before the median call of the function whose call the scope names. */
static int choose_median(struct comparison *comparison, struct scope *before)
{
	struct question *question = comparison->sides[BEFORE];
	int64_t call = (int64_t)before->call, median;
	int err = calls__choose_metric(question) ?: calls__median_like(question, call, &median);

	if (err)
		return err;
	before->call = median;
	snprintf(comparison->call_labels[BEFORE], sizeof(*comparison->call_labels),
		 "the median call %lld", (long long)median);
	snprintf(comparison->call_labels[AFTER], sizeof(*comparison->call_labels), "call %lld",
		 (long long)call);
	comparison->labels[BEFORE] = comparison->call_labels[BEFORE];
	comparison->labels[AFTER] = comparison->call_labels[AFTER];
	comparison->sides[AFTER]->wanted_metric = question->wanted_metric;
	return 0;
}

/* A gate must count all of its function, in whichever places each build inlined it. */
static int reveal_subject(struct report *report, struct database *other, struct scope *scope)
{
	struct database *database = report->question.database;
	const struct report_options *options = report->options;
	bool have_lines = database__has_table(database, "lines") &&
			  database__has_table(other, "lines");
	enum inlining least = have_lines ? INLINED_IN_PLACES : INLINED_EVERYWHERE;
	int err = report__reveal_subject(database, options->subject, least, scope) ?:
			  report__reveal_subject(other, options->subject, least, scope);

	if (err || have_lines || scope->inlines)
		return err;
	return report__note_if_inlined(options, database) ?:
							    report__note_if_inlined(options, other);
}

int report__diff(struct report *report)
{
	const struct report_options *options = report->options;
	struct database *database = report->question.database, other;
	const char *other_path = options->other ?: database->path;
	struct scope before, scope = options->scope;
	struct question after;
	struct comparison comparison = { report,
					 { &report->question, &after },
					 .labels = { database->path, other_path } };
	int err = report__open_other(report, other_path, &other, &after);

	if (!err && !options->sql)
		err = reveal_subject(report, &other, &scope);
	before = scope;
	if (!err && before.call)
		err = choose_median(&comparison, &before);
	if (!err)
		err = scope__apply(&before, database, SCOPE_TOTALS) ?:
			      scope__apply(&scope, &other, SCOPE_TOTALS);
	if (!err)
		err = compare(&comparison);
	database__close(&other);
	return err;
}
