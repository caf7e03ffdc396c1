// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/rows.h"

#include <string.h>

#include "base/arena.h"

/* A repeated name becomes "id:1", as in SQLite's subqueries: a JSON object needs distinct keys. */
static const char *column_name(struct arena *arena, sqlite3_stmt *statement, int column)
{
	const char *name = sqlite3_column_name(statement, column) ?: "";
	size_t size = strlen(name) + sizeof(":32767");
	char *copy = arena__alloc(arena, size);
	int repeats = 0;

	for (int i = 0; i < column; i++)
		repeats += !strcmp(name, sqlite3_column_name(statement, i) ?: "");
	if (copy)
		snprintf(copy, size, repeats ? "%s:%d" : "%s", name, repeats);
	return copy;
}

static struct column *statement_columns(struct arena *arena, sqlite3_stmt *statement,
					void (*describe)(struct column *))
{
	int count = sqlite3_column_count(statement);
	struct column *columns = arena__alloc(arena, count * sizeof(*columns));

	for (int i = 0; columns && i < count; i++) {
		columns[i].name = column_name(arena, statement, i);
		if (!columns[i].name)
			return NULL;
		if (describe)
			describe(&columns[i]);
	}
	return columns;
}

int rows__print(FILE *out, enum listing_format format, struct database *database,
		sqlite3_stmt *statement, void (*describe)(struct column *), int64_t *count)
{
	int width = sqlite3_column_count(statement), err = 0;
	/* Step first: a statement that fails at once prints nothing, not even its heading. */
	bool has_row = database__next_row(database, statement, &err);
	struct listing *listing = NULL;
	struct arena arena = {};
	struct column *columns;
	struct value *row;

	*count = 0;
	if (err || !width)
		return err;
	columns = statement_columns(&arena, statement, describe);
	row = arena__alloc(&arena, width * sizeof(*row));
	err = columns && row ? listing__open(&listing, out, format, columns, width) : -ENOMEM;
	for (; !err && has_row; ++*count) {
		for (int i = 0; i < width; i++)
			row[i] = statement__value(statement, i);
		err = listing__add(listing, row);
		has_row = database__next_row(database, statement, &err);
	}
	listing__close(listing);
	arena__free(&arena);
	return err;
}

int rows__print_all(FILE *out, enum listing_format format, struct database *database,
		    const char *sql)
{
	bool printed = false;

	while (*sql) {
		sqlite3_stmt *statement;
		int64_t count;
		int err = database__prepare(database, &statement, sql, &sql);

		if (err)
			return err;
		if (sqlite3_column_count(statement)) {
			if (printed && format != LISTING_JSON)
				fputc('\n', out);
			printed = true;
		}
		err = rows__print(out, format, database, statement, NULL, &count);
		sqlite3_finalize(statement);
		if (err)
			return err;
	}
	return 0;
}
