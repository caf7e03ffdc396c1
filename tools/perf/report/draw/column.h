/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a table shows a column's values. CSV and JSON always have the bare values. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/value.h"

enum column_style {
	COLUMN_PLAIN,
	COLUMN_COUNT, /* 1,234,567 */
	COLUMN_DURATION, /* nanoseconds, as 1.23 ms */
	COLUMN_PERCENT, /* coloured when large */
	COLUMN_FUNCTION, /* loses its C++ arguments before it is cut */
	COLUMN_SOURCE, /* file:line; without its folders on a terminal */
};

struct column {
	const char *name;
	enum column_style style;
	bool change; /* a difference, shown with its sign */
	/* Above 0: a table drops the column if it is empty, or for room, highest number first. */
	unsigned int expendable;
	bool paired; /* the column before it is dropped with it */
};

/* Sets all but the name, from the name: reports call their columns "self_pct", "total_time"... */
void column__style_by_name(struct column *column);
/* Prints a value in the column's style, safe for a terminal. */
void column__print(FILE *out, const struct column *column, struct value value);
/* An escape sequence, or NULL for the usual colour. */
const char *column__colour(const struct column *column, struct value value);

static inline bool value__is_number(struct value value)
{
	return value.type == VALUE_INTEGER || value.type == VALUE_REAL;
}
