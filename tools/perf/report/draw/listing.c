// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/draw/listing.h"

#include <errno.h>
#include <stdlib.h>

#include "report/draw/grid.h"
#include "report/draw/quote.h"

struct listing {
	FILE *out;
	enum listing_format format;
	const struct column *columns;
	size_t count; /* of columns */
	size_t rows; /* printed so far */
	struct grid *grid; /* only for LISTING_TABLE */
};

static bool listing__is_csv(const struct listing *listing)
{
	return listing->format == LISTING_CSV || listing->format == LISTING_RAW_CSV;
}

static void listing__print_csv_field(struct listing *listing, size_t column, struct value value)
{
	if (listing->format == LISTING_RAW_CSV)
		quote__raw_csv(listing->out, value);
	else
		quote__csv(listing->out, value);
	fputc(column + 1 < listing->count ? ',' : '\n', listing->out);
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
	*listing = (struct listing){
		.out = out, .format = format, .columns = columns, .count = count
	};
	if (format == LISTING_TABLE)
		err = grid__open(&listing->grid, out, columns, count);
	else if (format == LISTING_JSON)
		fputc('[', out);
	for (size_t i = 0; listing__is_csv(listing) && i < count; i++)
		listing__print_csv_field(listing, i, value__text(columns[i].name));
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
	for (size_t i = 0; listing__is_csv(listing) && i < listing->count; i++)
		listing__print_csv_field(listing, i, row[i]);
	listing->rows++;
	if (ferror(listing->out))
		return -(errno ?: EIO);
	return err;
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
