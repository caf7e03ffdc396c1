/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints rows as a table that fits the terminal, as CSV or as JSON, in bounded memory. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/value.h"
#include "report/ask/database.h"

enum listing_format { LISTING_TABLE, LISTING_CSV, LISTING_JSON };

/* How a table shows a column. CSV and JSON always have the bare values. */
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
	/* Unless 0, a table drops the column if it is empty or lacks room: the highest first. */
	unsigned int expendable;
	bool paired; /* the column before it is dropped with it */
};

struct listing;

extern const char *const listing_format_names[]; /* by format; ends with NULL */

/* The columns must outlive the listing. */
int listing__open(struct listing **opened, FILE *out, enum listing_format format,
		  const struct column *columns, size_t count);
/* One value for each column. Fails with -EIO once the stream has. */
int listing__add(struct listing *listing, const struct value *row);
/* Prints what was held back, and frees the listing. Takes NULL. */
void listing__close(struct listing *listing);

/*
 * Lists the rows of a statement, and returns how many there were or -errno.
 * @describe, unless NULL, sets the rest of each column from its name.
 */
int64_t listing__print_statement(FILE *out, enum listing_format format, struct database *database,
				 sqlite3_stmt *statement, void (*describe)(struct column *));
