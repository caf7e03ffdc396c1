// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/reorder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/huge_pages.h"
#include "db/late_rows.h"

#define WORD_BITS 64
/* A range may end with a page that is nearly empty, so a segment should fill several. */
#define SEGMENT_ROWS 512
#define SEGMENT_WORDS (SEGMENT_ROWS / WORD_BITS)

struct id_range {
	uint64_t start, end;
};

struct reorder {
	reorder_consumer *consume;
	void *context;
	size_t arity;
	VECTOR(struct id_range) delivered; /* whole segments; ascending, and with gaps between */
	struct late_rows late; /* their ids are below @first */
	int64_t duplicate;
	uint64_t first; /* the lowest id that has a slot; a multiple of SEGMENT_ROWS */
	uint64_t occupied[WINDOW_ROWS / WORD_BITS]; /* a bit for each slot that holds a row */
	int64_t rows[]; /* the slot of an id is id % WINDOW_ROWS */
};

struct reorder *reorder__new(size_t arity, const char *folder, reorder_consumer *consume,
			     void *context)
{
	struct reorder *window =
		huge_pages__alloc(sizeof(*window) + WINDOW_ROWS * arity * sizeof(int64_t));

	if (!window)
		return NULL;
	memset(window, 0, sizeof(*window));
	window->consume = consume;
	window->context = context;
	window->arity = arity;
	late_rows__init(&window->late, arity, folder);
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

static int reorder__refuse_duplicate(struct reorder *window, int64_t id)
{
	window->duplicate = id;
	return -EEXIST;
}

static bool reorder__is_whole(struct reorder *window, uint64_t segment)
{
	const uint64_t *words = reorder__word(window, segment);
	uint64_t common = UINT64_MAX;

	for (size_t i = 0; i < SEGMENT_WORDS; i++)
		common &= words[i];
	return common == UINT64_MAX;
}

/* Whether @id comes right after the last segment that was delivered. */
static bool reorder__continues(const struct reorder *window, uint64_t id)
{
	return window->delivered.count && vector__last(&window->delivered)->end == id;
}

static int reorder__deliver_segment(struct reorder *window, uint64_t segment)
{
	bool new_range = !reorder__continues(window, segment);

	if (new_range && vector__push(&window->delivered, (struct id_range){ .start = segment }))
		return -ENOMEM;
	vector__last(&window->delivered)->end = segment + SEGMENT_ROWS;
	return window->consume(window->context, reorder__slot(window, segment), SEGMENT_ROWS,
			       new_range);
}

/* Moves the rows of a segment to the start of its slots, and returns how many there are. */
static size_t reorder__pack_segment(struct reorder *window, uint64_t segment)
{
	size_t count = 0;

	for (uint64_t id = segment; id < segment + SEGMENT_ROWS; id += WORD_BITS)
		for (uint64_t word = *reorder__word(window, id); word; word &= word - 1)
			memmove(reorder__slot(window, segment + count++),
				reorder__slot(window, id + __builtin_ctzll(word)),
				window->arity * sizeof(int64_t));
	return count;
}

/* Empties the segments below @first. */
static int reorder__advance(struct reorder *window, uint64_t first)
{
	uint64_t end = min(first, window->first + WINDOW_ROWS);
	int err = 0;

	for (uint64_t segment = window->first; segment < end && !err; segment += SEGMENT_ROWS) {
		if (reorder__is_whole(window, segment))
			err = reorder__deliver_segment(window, segment);
		else
			err = late_rows__add(&window->late, reorder__slot(window, segment),
					     reorder__pack_segment(window, segment));
		memset(reorder__word(window, segment), 0, SEGMENT_WORDS * sizeof(uint64_t));
	}
	window->first = first;
	return err;
}

int reorder__add(struct reorder *window, const int64_t *row)
{
	uint64_t id = row[0], bit = 1ULL << id % WORD_BITS;
	uint64_t *word = reorder__word(window, id);

	if (id < window->first)
		return late_rows__add(&window->late, row, 1);
	if (id >= window->first + WINDOW_ROWS) {
		int err = reorder__advance(window,
					   id - id % SEGMENT_ROWS + SEGMENT_ROWS - WINDOW_ROWS);

		if (err)
			return err;
	}
	if (*word & bit)
		return reorder__refuse_duplicate(window, row[0]);
	*word |= bit;
	memcpy(reorder__slot(window, id), row, window->arity * sizeof(*row));
	return 0;
}

/* No row can come any more, so the whole window is one range, with or without gaps. */
static int reorder__deliver_window(struct reorder *window)
{
	bool new_range = !reorder__continues(window, window->first);
	int err = 0;

	for (uint64_t segment = window->first; segment < window->first + WINDOW_ROWS && !err;
	     segment += SEGMENT_ROWS) {
		size_t count = reorder__pack_segment(window, segment);

		if (!count)
			continue;
		err = window->consume(window->context, reorder__slot(window, segment), count,
				      new_range);
		new_range = false;
	}
	return err;
}

/* The late rows, on their way out in order of id. They are gathered in the empty window. */
struct late_delivery {
	struct reorder *window;
	size_t next_range; /* the first of the delivered ranges that ends after @last_id */
	int64_t last_id; /* -1 before the first row */
	size_t gathered;
	bool new_range; /* for the rows that are gathered */
};

static int late_delivery__flush(struct late_delivery *delivery)
{
	struct reorder *window = delivery->window;
	size_t count = delivery->gathered;
	bool new_range = delivery->new_range;

	if (!count)
		return 0;
	delivery->gathered = 0;
	delivery->new_range = false;
	return window->consume(window->context, window->rows, count, new_range);
}

static int late_delivery__add(void *context, const int64_t *row)
{
	struct late_delivery *delivery = context;
	struct reorder *window = delivery->window;
	const struct id_range *ranges = window->delivered.items;
	size_t range = delivery->next_range;
	uint64_t id = row[0];

	while (range < window->delivered.count && ranges[range].end <= id)
		range++;
	if (row[0] == delivery->last_id ||
	    (range < window->delivered.count && ranges[range].start <= id))
		return reorder__refuse_duplicate(window, row[0]);
	if (range != delivery->next_range || delivery->gathered == SEGMENT_ROWS) {
		int err = late_delivery__flush(delivery);

		if (err)
			return err;
		delivery->new_range |= range != delivery->next_range;
	}
	delivery->next_range = range;
	delivery->last_id = row[0];
	memcpy(reorder__slot(window, delivery->gathered++), row, window->arity * sizeof(*row));
	return 0;
}

int reorder__flush(struct reorder *window)
{
	struct late_delivery delivery = { .window = window, .last_id = -1, .new_range = true };
	int err = reorder__deliver_window(window);

	if (err)
		return err;
	return late_rows__replay(&window->late, late_delivery__add, &delivery) ?:
		       late_delivery__flush(&delivery);
}

int64_t reorder__duplicate(const struct reorder *window)
{
	return window->duplicate;
}

void reorder__free(struct reorder *window)
{
	if (!window)
		return;
	late_rows__free(&window->late);
	vector__free(&window->delivered);
	free(window);
}
