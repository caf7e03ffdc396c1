/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints rows as a table that fits the terminal, as CSV or as JSON, in bounded memory. */
#pragma once

#include "report/draw/column.h"

enum listing_format {
	LISTING_TABLE,
	LISTING_CSV, /* safe to open in a spreadsheet */
	LISTING_JSON,
	LISTING_RAW_CSV, /* text keeps its bytes */
};

struct listing;

/* The columns must outlive the listing. */
int listing__open(struct listing **opened, FILE *out, enum listing_format format,
		  const struct column *columns, size_t count);
/* One value for each column. Fails with -EIO once the stream has. */
int listing__add(struct listing *listing, const struct value *row);
/* Prints what was held back, and frees the listing. Takes NULL. */
void listing__close(struct listing *listing);
