/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes JSON for the page. Every member starts with a comma: an object's first is written by hand. */
#pragma once

#include "report/ask/database.h"

#include <stdio.h>

/* An integer that a double cannot hold becomes a string. */
void json__value(FILE *out, struct value value);
void json__member(FILE *out, const char *name, struct value value);
void json__integer(FILE *out, const char *name, int64_t integer);
/* NULL becomes null. */
void json__text(FILE *out, const char *name, const char *text);
void json__boolean(FILE *out, const char *name, bool value);

/* What goes before an item of a list, where *@count items came before. Counts this one. */
static inline const char *json__comma(size_t *count)
{
	return (*count)++ ? "," : "";
}

/* The names of the columns, and the current row, as arrays. */
void json__columns(FILE *out, sqlite3_stmt *rows);
void json__row(FILE *out, sqlite3_stmt *row);
/* A member with the columns and all the rows. Finalizes @rows; NULL is an empty table. */
int json__table(FILE *out, const char *name, struct database *database, sqlite3_stmt *rows);
/* The same for a query, which takes one %lld. If the database lacks @table, the member is empty. */
int json__table_of(FILE *out, const char *name, struct database *database, const char *table,
		   const char *format, int64_t argument);
