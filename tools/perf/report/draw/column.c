// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/draw/column.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>

#include "base/macros.h"
#include "report/draw/quote.h"
#include "report/draw/terminal.h"

#define HOT_PERCENT 20
#define WARM_PERCENT 5

void column__style_by_name(struct column *column)
{
	/* The first pattern that matches decides. */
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
		{ "insns", .style = COLUMN_COUNT },
		{ "period", .style = COLUMN_COUNT },
		{ "executions", .style = COLUMN_COUNT },
		{ "file", .style = COLUMN_SOURCE },
		{ "time", .style = COLUMN_DURATION },
		{ "branches", COLUMN_COUNT, .expendable = 4 },
		{ "start", COLUMN_PLAIN, .expendable = 3 },
		{ "running", COLUMN_DURATION, .expendable = 4 },
		{ "blocked", COLUMN_DURATION, .expendable = 1 },
		{ "errors", .style = COLUMN_COUNT },
		{ "error", COLUMN_PLAIN, .expendable = 1 },
		{ "waits", .style = COLUMN_COUNT },
		{ "path", COLUMN_PLAIN, .expendable = 1 },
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

static void print_count(FILE *out, uint64_t count)
{
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			fputc(',', out);
		fputc(digits[i], out);
	}
}

static void print_duration(FILE *out, double nanoseconds)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;

	for (; nanoseconds >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		nanoseconds /= 1000;
	fprintf(out, "%.*f %s", unit ? 2 : 0, nanoseconds, units[unit]);
}

static double number_of(struct value value)
{
	return value.type == VALUE_REAL ? value.real : (double)value.integer;
}

void column__print(FILE *out, const struct column *column, struct value value)
{
	double number;

	if (!value__is_number(value) || column->style == COLUMN_PLAIN) {
		quote__plain(out, value);
		return;
	}
	number = number_of(value);
	if (number < 0 || (number > 0 && column->change))
		fputc(number < 0 ? '-' : '+', out);
	if (column->style == COLUMN_PERCENT)
		fprintf(out, "%.2f%%", fabs(number));
	else if (column->style == COLUMN_DURATION)
		print_duration(out, fabs(number));
	else if (value.type == VALUE_INTEGER)
		print_count(out, number < 0 ? -(uint64_t)value.integer : (uint64_t)value.integer);
	else
		fprintf(out, "%.1f", fabs(number));
}

const char *column__colour(const struct column *column, struct value value)
{
	double number = value__is_number(value) ? number_of(value) : 0;

	if (column->change && number != 0)
		return number > 0 ? COLOUR_RED : COLOUR_GREEN;
	if (column->style == COLUMN_PERCENT && number >= WARM_PERCENT)
		return number >= HOT_PERCENT ? COLOUR_RED : COLOUR_YELLOW;
	return column->expendable && value.type == VALUE_TEXT ? COLOUR_DIM : NULL;
}
