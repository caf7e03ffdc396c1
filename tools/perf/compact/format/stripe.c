// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/format/stripe.h"

#include <errno.h>

#include "base/search.h"

int stripe__adopt(struct stripe *stripe, void *memory, size_t size)
{
	if (vector__push(&stripe->allocations, memory)) {
		free(memory);
		return -ENOMEM;
	}
	stripe->size += size;
	return 0;
}

void *stripe__alloc(struct stripe *stripe, size_t count, size_t item_size)
{
	void *memory = reallocarray(NULL, max(count, 1), item_size);

	return stripe__adopt(stripe, memory, count * item_size) ? NULL : memory;
}

int stripe__add_columns(struct stripe *stripe, size_t count, int64_t **values)
{
	/* Arrays that are a power of two apart would compete for the same cache lines. */
	size_t stride = stripe->rows + 8;
	int64_t *all = stripe__alloc(stripe, count * stride, sizeof(*all));

	if (!all)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		stripe->columns[i].values = values[i] = all + i * stride;
	return 0;
}

size_t stripe__lower_bound(const struct stripe *stripe, int64_t key)
{
	size_t rows = stripe->rows;
	uint64_t guess = (uint64_t)key - (uint64_t)stripe__value(stripe, 0, 0);

	/* Ids are usually consecutive. */
	if (guess && guess < rows && stripe__value(stripe, 0, guess) == key &&
	    stripe__value(stripe, 0, guess - 1) < key)
		return guess;
	return first_where(row, rows, stripe__value(stripe, 0, row) >= key);
}

void stripe__free(struct stripe *stripe)
{
	vector__for_each(memory, &stripe->allocations)
		free(*memory);
	vector__free(&stripe->allocations);
}
