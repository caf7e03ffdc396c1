// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/window.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

#define WORD_BITS 64

struct window {
	window_consumer *consume;
	void *context;
	size_t arity;
	uint64_t first; /* the lowest id that has a slot; a multiple of WORD_BITS */
	uint64_t occupied[WINDOW_ROWS / WORD_BITS];
	int64_t rows[];
};

struct window *window__new(size_t arity, window_consumer *consume, void *context)
{
	struct window *window = calloc(1, sizeof(*window) + WINDOW_ROWS * arity * sizeof(int64_t));

	if (!window)
		return NULL;
	window->consume = consume;
	window->context = context;
	window->arity = arity;
	return window;
}

static int64_t *window__slot(struct window *window, uint64_t id)
{
	return &window->rows[id % WINDOW_ROWS * window->arity];
}

static uint64_t *window__word(struct window *window, uint64_t id)
{
	return &window->occupied[id % WINDOW_ROWS / WORD_BITS];
}

/* Delivers the rows whose ids are below @first. */
static int window__advance(struct window *window, uint64_t first)
{
	uint64_t end = min(first, window->first + WINDOW_ROWS);

	for (uint64_t id = window->first; id < end; id += WORD_BITS) {
		for (uint64_t *word = window__word(window, id); *word; *word &= *word - 1) {
			int err = window->consume(
				window->context, window__slot(window, id + __builtin_ctzll(*word)));

			if (err)
				return err;
		}
	}
	window->first = first;
	return 0;
}

int window__add(struct window *window, const int64_t *row)
{
	uint64_t id = row[0], bit = 1ULL << id % WORD_BITS;
	uint64_t *word = window__word(window, id);

	if (id < window->first)
		return window->consume(window->context, row);
	if (id >= window->first + WINDOW_ROWS) {
		int err = window__advance(window, id - id % WORD_BITS + WORD_BITS - WINDOW_ROWS);

		if (err)
			return err;
	}
	if (*word & bit)
		return -EEXIST;
	*word |= bit;
	memcpy(window__slot(window, id), row, window->arity * sizeof(*row));
	return 0;
}

int window__flush(struct window *window)
{
	return window__advance(window, window->first + WINDOW_ROWS);
}

void window__free(struct window *window)
{
	free(window);
}
