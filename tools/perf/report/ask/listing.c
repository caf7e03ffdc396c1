// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/listing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/text.h"
#include "report/draw/grid.h"
#include "report/draw/quote.h"

struct listing {
	FILE *out;
	enum listing_format format;
	const struct column *columns;
	size_t count, rows;
	bool on_terminal;
	struct grid *grid;
};

const char *const listing_format_names
	[] = { [LISTING_TABLE] = "table", [LISTING_CSV] = "csv", [LISTING_JSON] = "json", NULL };

/* A file gets the very bytes; a terminal must not obey them. */
static int listing__print_csv_field(struct listing *listing, size_t column, struct value value)
{
	char *field = NULL;
	FILE *memory;
	size_t size;

	if (!listing->on_terminal) {
		quote__csv(listing->out, value);
	} else {
		memory = open_memstream(&field, &size);
		if (!memory)
			return -ENOMEM;
		quote__csv(memory, value);
		fclose(memory);
		text__print(listing->out, field ?: "");
		free(field);
	}
	fputc(column + 1 < listing->count ? ',' : '\n', listing->out);
	return 0;
}

static void listing__print_json_row(struct listing *listing, const struct value *row)
{
	fputs(listing->rows ? ",\n{" : "\n{", listing->out);
	for (size_t i = 0; i < listing->count; i++) {
		if (i)
			fputc(',', listing->out);
		quote__json(listing->out, value__text(listing->columns[i].name));
		fputc(':', listing->out);
		quote__json(listing->out, row[i]);
	}
	fputc('}', listing->out);
}

int listing__open(struct listing **opened, FILE *out, enum listing_format format,
		  const struct column *columns, size_t count)
{
	struct listing *listing = malloc(sizeof(*listing));
	int err = 0;

	*opened = NULL;
	if (!listing)
		return -ENOMEM;
	*listing = (struct listing){ .out = out,
				     .format = format,
				     .columns = columns,
				     .count = count,
				     .on_terminal = isatty(fileno(out)) };
	if (format == LISTING_TABLE)
		err = grid__open(&listing->grid, out, columns, count);
	else if (format == LISTING_JSON)
		fputc('[', out);
	for (size_t i = 0; format == LISTING_CSV && !err && i < count; i++)
		err = listing__print_csv_field(listing, i, value__text(columns[i].name));
	if (err)
		listing__close(listing);
	else
		*opened = listing;
	return err;
}

int listing__add(struct listing *listing, const struct value *row)
{
	int err = 0;

	if (listing->format == LISTING_TABLE)
		err = grid__add(listing->grid, row);
	else if (listing->format == LISTING_JSON)
		listing__print_json_row(listing, row);
	for (size_t i = 0; listing->format == LISTING_CSV && !err && i < listing->count; i++)
		err = listing__print_csv_field(listing, i, row[i]);
	listing->rows++;
	return ferror(listing->out) ? -(errno ?: EIO) : err;
}

void listing__close(struct listing *listing)
{
	if (!listing)
		return;
	if (listing->format == LISTING_JSON)
		fputs(listing->rows ? "\n]\n" : "]\n", listing->out);
	grid__close(listing->grid);
	free(listing);
}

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

int64_t listing__print_statement(FILE *out, enum listing_format format, struct database *database,
				 sqlite3_stmt *statement, void (*describe)(struct column *))
{
	/* A statement that fails at once prints nothing, not even its heading. */
	int more = database__step(database, statement), count = sqlite3_column_count(statement);
	struct listing *listing = NULL;
	struct arena arena = { 0 };
	struct column *columns;
	struct value *row;
	int64_t rows = 0;
	int err;

	if (more < 0 || !count)
		return min(more, 0);
	columns = statement_columns(&arena, statement, describe);
	row = arena__alloc(&arena, count * sizeof(*row));
	err = columns && row ? listing__open(&listing, out, format, columns, count) : -ENOMEM;
	for (; !err && more > 0; rows++) {
		for (int i = 0; i < count; i++)
			row[i] = statement__value(statement, i);
		err = listing__add(listing, row);
		more = err ?: database__step(database, statement);
	}
	listing__close(listing);
	arena__free(&arena);
	return err ?: more ?: rows;
}
