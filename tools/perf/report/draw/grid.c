// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Rows are held back a page at a time, so that a result of any size streams.
 * Columns are as wide as the widest cell so far. Where that is too wide for the
 * terminal, expendable columns are dropped, and then text is cut. Numbers are never cut.
 */
#include "report/draw/grid.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/symbol_name.h"
#include "base/vector.h"
#include "report/draw/terminal.h"

#define PAGE_ROWS 1000
#define PAGE_BYTES (4 << 20)
#define GAP 2
#define READABLE_NAME 32
#define READABLE_EXTRA 16
#define NARROWEST_TEXT 8

struct cell {
	long offset; /* in the page's text */
	const char *colour;
};

/* Of one column. Widths are in the cells of a terminal. */
struct layout {
	size_t widest; /* of its values so far */
	size_t width; /* as printed; 0 for a column that is left out */
	bool has_text, has_number;
};

struct grid {
	FILE *out;
	const struct column *columns;
	size_t count; /* of columns */
	size_t room; /* the width of the terminal, or SIZE_MAX */
	bool coloured;
	bool laid_out; /* the first page has been printed */
	FILE *page; /* the cells' texts, each with its NUL */
	char *text; /* the memory behind @page; valid after fflush() */
	size_t text_size;
	VECTOR(struct cell) cells; /* of the page, row by row */
	struct layout layouts[];
};

static int grid__add_cell(struct grid *grid, const struct column *column, struct value value,
			  const char *colour)
{
	struct cell cell = { ftell(grid->page), grid->coloured ? colour : NULL };

	if (column->style == COLUMN_SOURCE && value.type == VALUE_TEXT && grid->room != SIZE_MAX)
		value.text = basename(value.text);
	column__print(grid->page, column, value);
	fputc('\0', grid->page);
	return vector__push(&grid->cells, cell);
}

/* The table's width, if text were cut to these limits. */
static size_t grid__width(const struct grid *grid, size_t name_limit, size_t extra_limit)
{
	size_t total = 0;

	for (size_t i = 0; i < grid->count; i++) {
		const struct layout *layout = &grid->layouts[i];
		size_t limit = grid->columns[i].expendable ? extra_limit : name_limit;

		if (layout->width)
			total += (total ? GAP : 0) +
				 (layout->has_text ? min(layout->width, limit) : layout->width);
	}
	return total;
}

static bool grid__drop_column(struct grid *grid)
{
	size_t victim = grid->count;
	unsigned int highest = 1;

	for (size_t i = 0; i < grid->count; i++) {
		if (grid->layouts[i].width && grid->columns[i].expendable >= highest) {
			highest = grid->columns[i].expendable;
			victim = i;
		}
	}
	if (victim == grid->count)
		return false;
	grid->layouts[victim].width = 0;
	if (victim && grid->columns[victim].paired)
		grid->layouts[victim - 1].width = 0;
	return true;
}

/* Finds the greatest limits that fit. Names get twice the room of the rest. */
static void grid__cut_text(struct grid *grid)
{
	size_t limit = NARROWEST_TEXT;

	if (grid__width(grid, SIZE_MAX, SIZE_MAX) <= grid->room ||
	    grid__width(grid, limit, limit) > grid->room)
		return;
	while (grid__width(grid, limit + 1, max((limit + 1) / 2, NARROWEST_TEXT)) <= grid->room)
		limit++;
	for (size_t i = 0; i < grid->count; i++) {
		struct layout *layout = &grid->layouts[i];
		size_t most = grid->columns[i].expendable ? max(limit / 2, NARROWEST_TEXT) : limit;

		if (layout->has_text)
			layout->width = min(layout->width, most);
	}
}

static void grid__lay_out(struct grid *grid)
{
	for (size_t i = 0; i < grid->cells.count; i++) {
		struct layout *layout = &grid->layouts[i % grid->count];
		size_t width = terminal__text_width(grid->text + grid->cells.items[i].offset);

		layout->widest = max(layout->widest, width ?: 1);
	}
	for (size_t i = 0; i < grid->count; i++) {
		struct layout *layout = &grid->layouts[i];
		bool wanted = layout->has_text || layout->has_number ||
			      !grid->columns[i].expendable;

		/* After the first page the heading is printed, so the set of columns is fixed. */
		if (grid->laid_out ? layout->width : wanted)
			layout->width = layout->widest;
	}
	while (!grid->laid_out && grid__width(grid, READABLE_NAME, READABLE_EXTRA) > grid->room &&
	       grid__drop_column(grid))
		;
	/* A single column is not cut: the terminal can wrap it. */
	if (grid->count > 1)
		grid__cut_text(grid);
	grid->laid_out = true;
}

/* Returns the width used. */
static size_t print_cell(FILE *out, const char *text, size_t width, enum column_style style)
{
	char *shorter = NULL;

	if (style == COLUMN_FUNCTION && terminal__text_width(text) > width)
		shorter = symbol_name__abbreviate(text);
	width = terminal__print_cut(out, shorter ?: text, width, style == COLUMN_SOURCE);
	free(shorter);
	return width;
}

static void grid__print_row(struct grid *grid, const struct cell *cells)
{
	size_t blanks = 0;

	for (size_t i = 0; i < grid->count; i++) {
		const char *text = grid->text + cells[i].offset;
		const struct layout *layout = &grid->layouts[i];
		size_t width = layout->width;

		if (!width)
			continue;
		if (!layout->has_text && layout->has_number) {
			width = terminal__text_width(text);
			blanks += layout->width - width;
		}
		if (*text) {
			fprintf(grid->out, "%*s%s", (int)blanks, "", cells[i].colour ?: "");
			width -= print_cell(grid->out, text, width, grid->columns[i].style);
			fputs(cells[i].colour ? COLOUR_RESET : "", grid->out);
			blanks = 0;
		}
		blanks += width + GAP;
	}
	fputc('\n', grid->out);
}

static int grid__flush(struct grid *grid)
{
	if (fflush(grid->page) || ferror(grid->page))
		return -ENOMEM;
	grid__lay_out(grid);
	for (size_t i = 0; i + grid->count <= grid->cells.count; i += grid->count)
		grid__print_row(grid, grid->cells.items + i);
	grid->cells.count = 0;
	rewind(grid->page);
	return 0;
}

int grid__open(struct grid **opened, FILE *out, const struct column *columns, size_t count)
{
	struct grid *grid = calloc(1, sizeof(*grid) + count * sizeof(*grid->layouts));
	int err;

	*opened = grid;
	if (!grid)
		return -ENOMEM;
	grid->out = out;
	grid->columns = columns;
	grid->count = count;
	grid->room = terminal__width(out);
	grid->coloured = terminal__has_colour(out);
	grid->page = open_memstream(&grid->text, &grid->text_size);
	err = grid->page ? 0 : -ENOMEM;
	for (size_t i = 0; !err && i < count; i++)
		err = grid__add_cell(grid, &columns[i], value__text(columns[i].name), COLOUR_BOLD);
	return err;
}

int grid__add(struct grid *grid, const struct value *row)
{
	for (size_t i = 0; i < grid->count; i++) {
		const struct column *column = &grid->columns[i];

		if (grid__add_cell(grid, column, row[i], column__colour(column, row[i])))
			return -ENOMEM;
		if (value__is_number(row[i]))
			grid->layouts[i].has_number = true;
		else if (row[i].type != VALUE_NULL && (row[i].type != VALUE_TEXT || row[i].text[0]))
			grid->layouts[i].has_text = true;
	}
	if (grid->cells.count > PAGE_ROWS * grid->count || ftell(grid->page) > PAGE_BYTES)
		return grid__flush(grid);
	return 0;
}

void grid__close(struct grid *grid)
{
	if (!grid)
		return;
	if (grid->page) {
		grid__flush(grid);
		fclose(grid->page);
	}
	free(grid->text);
	vector__free(&grid->cells);
	free(grid);
}
