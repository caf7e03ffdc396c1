// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/reorder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

#define WORD_BITS 64

struct reorder {
	reorder_consumer *consume;
	void *context;
	size_t arity;
	uint64_t first; /* the lowest id that has a slot; a multiple of WORD_BITS */
	uint64_t occupied[WINDOW_ROWS / WORD_BITS]; /* a bit for each slot that holds a row */
	int64_t rows[]; /* the slot of an id is id % WINDOW_ROWS */
};

struct reorder *reorder__new(size_t arity, reorder_consumer *consume, void *context)
{
	struct reorder *window = calloc(1, sizeof(*window) + WINDOW_ROWS * arity * sizeof(int64_t));

	if (!window)
		return NULL;
	window->consume = consume;
	window->context = context;
	window->arity = arity;
	return window;
}

static int64_t *reorder__slot(struct reorder *window, uint64_t id)
{
	return &window->rows[id % WINDOW_ROWS * window->arity];
}

static uint64_t *reorder__word(struct reorder *window, uint64_t id)
{
	return &window->occupied[id % WINDOW_ROWS / WORD_BITS];
}

/* Delivers the rows whose ids are below @first. */
static int reorder__advance(struct reorder *window, uint64_t first)
{
	uint64_t end = min(first, window->first + WINDOW_ROWS);

	for (uint64_t id = window->first; id < end; id += WORD_BITS) {
		for (uint64_t *word = reorder__word(window, id); *word;) {
			/* The lowest span of set bits: adding its first bit clears it. */
			uint64_t span = *word & ~(*word + (*word & -*word));
			int err = window->consume(window->context,
						  reorder__slot(window, id + __builtin_ctzll(span)),
						  __builtin_popcountll(span));

			if (err)
				return err;
			*word &= ~span;
		}
	}
	window->first = first;
	return 0;
}

int reorder__add(struct reorder *window, const int64_t *row)
{
	uint64_t id = row[0], bit = 1ULL << id % WORD_BITS;
	uint64_t *word = reorder__word(window, id);

	if (id < window->first)
		return window->consume(window->context, row, 1);
	if (id >= window->first + WINDOW_ROWS) {
		int err = reorder__advance(window, id - id % WORD_BITS + WORD_BITS - WINDOW_ROWS);

		if (err)
			return err;
	}
	if (*word & bit)
		return -EEXIST;
	*word |= bit;
	memcpy(reorder__slot(window, id), row, window->arity * sizeof(*row));
	return 0;
}

int reorder__flush(struct reorder *window)
{
	return reorder__advance(window, window->first + WINDOW_ROWS);
}

void reorder__free(struct reorder *window)
{
	free(window);
}
