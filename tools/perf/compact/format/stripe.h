/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A stripe after decoding: its rows, in a form from which any value can be read at once. */
#pragma once

#include "base/vector.h"
#include "compact/format/format.h"

struct stripe_column {
	const int64_t *values;
	/* For each row, the position of its value in @values. NULL if that is the row's number. */
	const uint32_t *positions;
	bool adds_row; /* the row's number is added to the value, so consecutive ids share one */
};

/* All zeros is an empty one. Column 0 ascends. */
struct stripe {
	size_t rows;
	struct stripe_column columns[MAX_STRIPE_COLUMNS];
	VECTOR(void *) allocations; /* what the columns point into */
	size_t size; /* the bytes of those */
};

/* Memory that lasts as long as the stripe, and is not cleared. NULL when there is none. */
void *stripe__alloc(struct stripe *stripe, size_t count, size_t item_size);
/* Takes over memory from malloc(), even if this fails. */
int stripe__adopt(struct stripe *stripe, void *memory, size_t size);
/* Gives the first @count columns a value for each row, and @values their arrays. */
int stripe__add_columns(struct stripe *stripe, size_t count, int64_t **values);
/* The first row whose column 0 is at least @key; the number of rows if there is none. */
size_t stripe__lower_bound(const struct stripe *stripe, int64_t key);
void stripe__free(struct stripe *stripe);

static inline int64_t stripe_column__value(const struct stripe_column *column, size_t row)
{
	uint64_t value = column->values[column->positions ? column->positions[row] : row];

	return (int64_t)(column->adds_row ? value + row : value);
}

static inline int64_t stripe__value(const struct stripe *stripe, size_t column, size_t row)
{
	return stripe_column__value(&stripe->columns[column], row);
}
