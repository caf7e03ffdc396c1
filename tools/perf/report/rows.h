/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the rows that SQL statements return. */
#pragma once

#include "report/ask/database.h"
#include "report/draw/listing.h"

/*
 * Lists the rows of a statement, and counts them in *@count. @describe, unless NULL, sets the
 * style of each column from its name.
 */
int rows__print(FILE *out, enum listing_format format, struct database *database,
		sqlite3_stmt *statement, void (*describe)(struct column *), int64_t *count);
/* Runs each statement of @sql, and lists its rows. */
int rows__print_all(FILE *out, enum listing_format format, struct database *database,
		    const char *sql);
