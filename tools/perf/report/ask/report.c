// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/report.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "report/draw/grid.h"
#include "report/draw/terminal.h"

/* The most telling first. */
static const struct metric {
	const char *name, *unit, *phrase, *source;
} metrics[] = {
	{ "insns", "instructions", "%s instructions", "a branch trace" },
	{ "branches", "branches", "%s branches", "a branch trace" },
	{ "period", "period", "period %s", "a sampled recording, such as -e cpu-clock" },
	{ "time", "time", "%s", "a trace with timestamps, such as -e intel_pt//u" },
};

void report__describe_lack(struct report *report, const char *format, ...)
{
	struct error cause;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause.message, sizeof(cause.message), format, arguments);
	va_end(arguments);
	error__describe(report->database->error, "%s: %s", report->database->path, cause.message);
}

/* Branches, markers and the counters read with them are events too, but add no period. */
static int warn_of_mixed_events(struct database *database)
{
	int64_t events;
	int err = database__integer(
		database, &events,
		"SELECT count(DISTINCT name) FROM selected_events WHERE id > 0 "
		"AND name NOT GLOB 'branches*' AND name NOT GLOB '*perf_db*' "
		"AND name != 'perf:perf_marker' AND name NOT GLOB '*/inherit/' "
		"AND name NOT IN (SELECT counter FROM markers WHERE counter NOT NULL LIMIT 100)");

	if (!err && events > 1)
		warning("%s: the periods of all its events are added together; "
			"in SQL, samples.evsel_id tells them apart",
			database->path);
	return err;
}

int report__choose_metric(struct report *report)
{
	const char *wanted = report->options->metric;

	if (!database__has_rows(report->database, "functions"))
		return report__lacks(report, "has no totals by function: %s",
				     database__has_rows(report->database, "samples") ?
					     "make it from its recording with 'perf-db export'" :
					     "nothing was recorded, or nothing could be decoded");
	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++) {
		int err;

		if (wanted && strcmp(wanted, metrics[i].name) != 0)
			continue;
		report->metric = metrics[i].name;
		err = database__integer(report->database, &report->whole,
					"SELECT total_%s FROM call_path_totals WHERE id = 1",
					report->metric);
		if (!err && report->whole > 0 && report__is_sampled(report))
			err = warn_of_mixed_events(report->database);
		if (err || report->whole > 0)
			return err;
		if (wanted)
			return report__lacks(report, "this trace has no %s; that takes %s",
					     metrics[i].unit, metrics[i].source);
	}
	return report__lacks(report, "this trace has no branches, and no samples with a period");
}

bool report__is_sampled(const struct report *report)
{
	return !strcmp(report->metric, "period");
}

static const struct metric *report__metric(const struct report *report)
{
	size_t i = ARRAY_SIZE(metrics) - 1;

	while (i && strcmp(report->metric, metrics[i].name) != 0)
		i--;
	return &metrics[i];
}

const char *report__unit(const struct report *report)
{
	return report__metric(report)->unit;
}

static struct quantity quantity__styled(const char *format, enum column_style style, int64_t number)
{
	struct column column = { .style = style };
	struct quantity quantity;
	char digits[32] = "";
	FILE *memory = fmemopen(digits, sizeof(digits), "w");

	if (memory) {
		grid__print_value(memory, &column, value__integer(number));
		fclose(memory);
	}
	snprintf(quantity.text, sizeof(quantity.text), format, digits);
	return quantity;
}

struct quantity quantity__count(int64_t count, const char *one, const char *many)
{
	return quantity__styled(count == 1 ? one : many, COLUMN_COUNT, count);
}

struct quantity report__cost(const struct report *report, int64_t cost)
{
	return quantity__styled(report__metric(report)->phrase,
				!strcmp(report->metric, "time") ? COLUMN_DURATION : COLUMN_COUNT,
				cost);
}

long long report__row_limit(const struct report *report, int64_t usual)
{
	int64_t rows = report->options->rows == REPORT_DEFAULT ? usual : report->options->rows;

	return rows ?: -1;
}

/* The metric goes into the format, so that a '$' in an argument stays as it is. */
static char *report__compose(const struct report *report, const char *format, va_list arguments)
{
	sqlite3_str *builder = sqlite3_str_new(NULL);
	char *full_format, *sql;

	for (; *format; format++) {
		if (*format == '$')
			sqlite3_str_appendall(builder, report->metric);
		else
			sqlite3_str_appendchar(builder, 1, *format);
	}
	full_format = sqlite3_str_finish(builder);
	sql = full_format ? sqlite3_vmprintf(full_format, arguments) : NULL;
	sqlite3_free(full_format);
	return sql;
}

static int report__prepare_list(struct report *report, sqlite3_stmt **statement, const char *format,
				va_list arguments)
{
	char *sql = report__compose(report, format, arguments);
	int err = sql ? 0 : -ENOMEM;

	*statement = NULL;
	if (sql && report->options->sql)
		fprintf(report->out, "%s;\n", sql);
	else if (sql)
		err = database__prepare(report->database, statement, sql, NULL);
	sqlite3_free(sql);
	return err;
}

int report__prepare(struct report *report, sqlite3_stmt **statement, const char *format, ...)
{
	va_list arguments;
	int err;

	va_start(arguments, format);
	err = report__prepare_list(report, statement, format, arguments);
	va_end(arguments);
	return err;
}

void report__describe_column(struct column *column)
{
	static const struct column kinds[] = {
		{ "change_pct", COLUMN_PERCENT, .change = true },
		{ "change_time", COLUMN_DURATION, .change = true },
		{ "change_*", COLUMN_COUNT, .change = true },
		{ "*_pct", .style = COLUMN_PERCENT },
		{ "*_calls", COLUMN_COUNT, .expendable = 3 },
		{ "*_time", COLUMN_DURATION, .expendable = 2 },
		{ "*_weight", .style = COLUMN_COUNT },
		{ "sym_offset", COLUMN_PLAIN, .expendable = 3 },
		{ "abort_code", .style = COLUMN_PLAIN },
		{ "*_*", COLUMN_COUNT, .expendable = 2 },
		{ "calls", COLUMN_COUNT, .expendable = 1 },
		{ "iterations", .style = COLUMN_COUNT },
		{ "aborts", .style = COLUMN_COUNT },
		{ "value", COLUMN_COUNT, .expendable = 2 },
		{ "delta", .style = COLUMN_COUNT },
		{ "function", .style = COLUMN_FUNCTION },
		{ "calle[er]", .style = COLUMN_FUNCTION },
		{ "source", COLUMN_SOURCE, .expendable = 1 },
		{ "dso", COLUMN_PLAIN, .expendable = 4 },
	};
	const char *name = column->name;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!fnmatch(kinds[i].name, name, 0)) {
			*column = kinds[i];
			column->name = name;
			column->paired = !fnmatch("after_*", name, 0);
			return;
		}
	}
}

int64_t report__list(struct report *report, const char *format, ...)
{
	sqlite3_stmt *statement;
	va_list arguments;
	int64_t rows;

	va_start(arguments, format);
	rows = report__prepare_list(report, &statement, format, arguments);
	va_end(arguments);
	if (statement)
		rows = listing__print_statement(report->out, report->options->format,
						report->database, statement,
						report__describe_column);
	sqlite3_finalize(statement);
	return rows;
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

void report__warn_if_incomplete(struct database *database)
{
	int64_t incomplete;

	if (database__has_rows(database, "trace_info") &&
	    !database__integer(database, &incomplete,
			       "SELECT value + 0 = 0 FROM trace_info WHERE key = 'complete'") &&
	    incomplete)
		warning("%s: its recording was cut short or damaged; this is what could be read",
			database->path);
}
