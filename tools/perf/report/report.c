// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/report.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "report/ask/lines.h"
#include "report/ask/losses.h"
#include "report/draw/terminal.h"
#include "report/rows.h"

static const char *wanted_metric(const struct report_options *options)
{
	return options->scope.event && !options->metric ? "period" : options->metric;
}

void report__init(struct report *report, const struct report_options *options,
		  struct database *database, FILE *out)
{
	*report = (struct report){ .options = options, .out = out };
	report->question = (struct question){ .database = database,
					      .wanted_metric = wanted_metric(options),
					      .sql_out = options->sql ? out : NULL };
}

int report__reveal_subject(struct database *database, const char *subject, enum inlining least,
			   struct scope *scope)
{
	enum inlining inlining;
	int err;

	if (!subject || scope->inlines || scope->language)
		return 0;
	err = code_subject__inlining(database, subject, &inlining);
	scope->inlines = inlining >= least;
	if (scope->inlines)
		notice("%s: '%s' was inlined, so this is shown as with --inline", database->path,
		       subject);
	return err;
}

int report__note_if_inlined(const struct report_options *options, struct database *database)
{
	enum inlining inlining = INLINED_NOWHERE;
	int err = 0;

	if (options->subject && !options->scope.inlines && !options->scope.language)
		err = code_subject__inlining(database, options->subject, &inlining);
	if (inlining != INLINED_NOWHERE)
		notice("%s: '%s' was also inlined, and only its real calls count here; 'report callers --inline' counts both",
		       database->path, options->subject);
	return err;
}

int report__note_rest(const struct report_options *options, struct database *database,
		      const struct subject *subject)
{
	if (!subject->count || options->sql)
		return 0;
	return subject__note_clones(subject, database) ?:
							 report__note_if_inlined(options, database);
}

int report__enter_scope(struct report *report, unsigned int needs)
{
	return scope__apply(&report->options->scope, report->question.database, needs);
}

int report__enter_totals(struct question *question, const struct scope *scope)
{
	int err = scope__apply(scope, question->database, SCOPE_TOTALS) ?:
			  question__choose_metric(question);

	return err ?: question__note_if_filtered(question);
}

int report__open_other(struct report *report, const char *path, struct database *other,
		       struct question *question)
{
	int err = database__open(other, path, report->question.database->error);

	*question = (struct question){ other, .wanted_metric = report->question.wanted_metric };
	if (!err && strcmp(path, report->question.database->path) != 0)
		database__warn_of_losses(other);
	return err;
}

int64_t report__row_limit(const struct report *report, int64_t usual)
{
	if (report->options->rows == REPORT_DEFAULT)
		return usual;
	return report->options->rows ?: ALL_ROWS;
}

int report__list(struct report *report, sqlite3_stmt *rows)
{
	int err = rows__print(report->out, report->options->format, report->question.database, rows,
			      column__style_by_name, &report->rows_listed);

	sqlite3_finalize(rows);
	return err;
}

void report__say(struct report *report, const char *format, ...)
{
	va_list arguments;
	char *line;

	if (report->options->sql)
		return;
	va_start(arguments, format);
	if (vasprintf(&line, format, arguments) < 0)
		line = NULL;
	va_end(arguments);

	if (line && report->options->format != LISTING_TABLE) {
		if (*line)
			notice("%s", line);
	} else if (line && *line) {
		terminal__print_wrapped(report->out, line);
	} else {
		fputc('\n', report->out);
	}
	free(line);
}

void report__introduce(struct report *report, const struct subject *subject)
{
	struct quantity calls = quantity__count(subject->calls, "%s call, ", "%s calls, ");

	if (report->options->format == LISTING_TABLE)
		report__say(report, "%s: %s%s (%.2f%% of %s, %.2f%% self)", subject->name,
			    subject->calls ? calls.text : "",
			    quantity__cost(&report->question, subject->total).text,
			    100.0 * (double)subject->total / (double)report->question.whole,
			    report->question.database->is_partial ? "this part" : "the trace",
			    100.0 * (double)subject->self / (double)report->question.whole);
}
