// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/answer/json.h"

#include "report/draw/quote.h"

#define MOST_EXACT_INTEGER ((1LL << 53) - 1)

void json__value(FILE *out, struct value value)
{
	if (value.type == VALUE_INTEGER &&
	    (value.integer > MOST_EXACT_INTEGER || value.integer < -MOST_EXACT_INTEGER))
		fprintf(out, "\"%lld\"", (long long)value.integer);
	else
		quote__json(out, value);
}

void json__member(FILE *out, const char *name, struct value value)
{
	fputc(',', out);
	quote__json(out, value__text(name));
	fputc(':', out);
	json__value(out, value);
}

void json__integer(FILE *out, const char *name, int64_t integer)
{
	json__member(out, name, value__integer(integer));
}

void json__text(FILE *out, const char *name, const char *text)
{
	json__member(out, name, value__text(text));
}

void json__boolean(FILE *out, const char *name, bool value)
{
	fprintf(out, ",\"%s\":%s", name, value ? "true" : "false");
}

void json__columns(FILE *out, sqlite3_stmt *rows)
{
	fputc('[', out);
	for (int i = 0; i < sqlite3_column_count(rows); i++) {
		fputs(i ? "," : "", out);
		json__value(out, value__text(sqlite3_column_name(rows, i)));
	}
	fputc(']', out);
}

void json__row(FILE *out, sqlite3_stmt *row)
{
	fputc('[', out);
	for (int i = 0; i < sqlite3_column_count(row); i++) {
		fputs(i ? "," : "", out);
		json__value(out, statement__value(row, i));
	}
	fputc(']', out);
}

int json__table(FILE *out, const char *name, struct database *database, sqlite3_stmt *rows)
{
	size_t count = 0;
	int err = 0;

	fprintf(out, ",\"%s\":{\"columns\":", name);
	json__columns(out, rows);
	fputs(",\"rows\":[", out);
	while (database__next_row(database, rows, &err)) {
		fputs(json__comma(&count), out);
		json__row(out, rows);
	}
	fputs("]}", out);
	sqlite3_finalize(rows);
	return err;
}

int json__table_of(FILE *out, const char *name, struct database *database, const char *table,
		   const char *format, int64_t argument)
{
	sqlite3_stmt *rows = NULL;
	int err = database__has_table(database, table) ?
			  database__query(database, &rows, format, (long long)argument) :
			  0;

	return err ?: json__table(out, name, database, rows);
}
