// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each run is sorted by a radix sort on the key. That sort is stable, so rowids
 * stay in order without being looked at. Runs are spilled to one file, and
 * merged in one pass through a heap.
 */
#include "db/sorter.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/io.h"

#define DIGIT_BITS 11
#define DIGITS (1 << DIGIT_BITS)
#define ENTRY_SIZE sizeof(struct index_entry)

/* With its sign bit flipped, a key sorts as an unsigned number. */
static size_t digit_of(int64_t key, unsigned int shift)
{
	return (((uint64_t)key ^ 1ULL << 63) >> shift) % DIGITS;
}

static void sort_by_digit(const struct index_entry *from, struct index_entry *to, size_t count,
			  unsigned int shift)
{
	uint32_t places[DIGITS + 1] = {};

	for (size_t i = 0; i < count; i++)
		places[digit_of(from[i].key, shift) + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		places[digit] += places[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[places[digit_of(from[i].key, shift)]++] = from[i];
}

int sorter__sort_run(struct sorter *sorter)
{
	struct index_entry *entries = sorter->entries.items, *spare;
	size_t count = sorter->entries.count;
	uint64_t varying_bits = 0;
	bool sorted = true;

	for (size_t i = 1; i < count; i++) {
		varying_bits |= entries[i].key ^ entries[i - 1].key;
		sorted &= entries[i].key >= entries[i - 1].key;
	}
	if (sorted)
		return 0;
	spare = malloc(sorter->entries.capacity * ENTRY_SIZE);
	if (!spare)
		return -ENOMEM;
	for (unsigned int shift = 0; shift < 64; shift += DIGIT_BITS) {
		if (!((varying_bits >> shift) % DIGITS))
			continue;
		sort_by_digit(entries, spare, count, shift);
		sorter->entries.items = spare;
		spare = entries;
		entries = sorter->entries.items;
	}
	free(spare);
	return 0;
}

static int sorter__spill(struct sorter *sorter)
{
	size_t count = sorter->entries.count;
	int err = sorter__sort_run(sorter);

	if (err)
		return err;
	if (!sorter->spilled)
		sorter->fd = io__scratch_file(sorter->folder);
	if (sorter->fd < 0)
		return sorter->fd;
	sorter->spilled += count;
	sorter->entries.count = 0;
	return io__write(sorter->fd, sorter->entries.items, count * ENTRY_SIZE);
}

int sorter__add(struct sorter *sorter, int64_t key, int64_t rowid)
{
	if (unlikely(sorter->entries.count == sorter->run_length)) {
		int err = sorter__spill(sorter);

		if (err)
			return err;
	}
	return vector__push(&sorter->entries, (struct index_entry){ key, rowid });
}

struct run {
	const struct index_entry *next, *end; /* what has been read and not yet merged */
	struct index_entry *buffer;
	size_t unread, last; /* positions in the file, in entries */
};

struct merge {
	int fd;
	struct run *heap;
	size_t count, buffer_length;
};

/* Leaves the run empty once it has all been read. */
static int merge__refill(const struct merge *merge, struct run *run)
{
	size_t count = min(merge->buffer_length, run->last - run->unread);
	ssize_t got;

	if (interrupted())
		return -EINTR;
	got = io__read_at(merge->fd, run->buffer, count * ENTRY_SIZE, run->unread * ENTRY_SIZE);
	if (got != (ssize_t)(count * ENTRY_SIZE))
		return got < 0 ? (int)got : -EIO;
	run->unread += count;
	run->next = run->buffer;
	run->end = run->buffer + count;
	return 0;
}

static bool entry__precedes(const struct index_entry *a, const struct index_entry *b)
{
	return a->key != b->key ? a->key < b->key : a->rowid < b->rowid;
}

/* The child of @at that comes first, or a position past the heap. */
static size_t merge__first_child(const struct merge *merge, size_t at)
{
	size_t child = 2 * at + 1;

	return child + (child + 1 < merge->count &&
			entry__precedes(merge->heap[child + 1].next, merge->heap[child].next));
}

static void merge__sift_down(struct merge *merge, size_t at)
{
	struct run run = merge->heap[at];
	size_t child;

	while ((child = merge__first_child(merge, at)) < merge->count &&
	       entry__precedes(merge->heap[child].next, run.next)) {
		merge->heap[at] = merge->heap[child];
		at = child;
	}
	merge->heap[at] = run;
}

/* Delivers the first run's entries up to where another run's come between. */
static int merge__step(struct merge *merge, sorter_consumer *consume, void *context)
{
	struct run *run = &merge->heap[0];
	const struct index_entry *first = run->next;
	size_t rival = merge__first_child(merge, 0);
	int err;

	do
		run->next++;
	while (run->next < run->end &&
	       (rival >= merge->count || entry__precedes(run->next, merge->heap[rival].next)));
	err = consume(context, first, run->next - first);
	if (!err && run->next == run->end)
		err = merge__refill(merge, run);
	if (err)
		return err;
	if (run->next == run->end)
		*run = merge->heap[--merge->count];
	merge__sift_down(merge, 0);
	return 0;
}

static int sorter__merge(struct sorter *sorter, sorter_consumer *consume, void *context)
{
	size_t runs = (sorter->spilled + sorter->run_length - 1) / sorter->run_length;
	/* The runs share the memory in which they were sorted. */
	struct merge merge = { sorter->fd, calloc(runs, sizeof(struct run)), runs,
			       max(sorter->run_length / runs, 1) };
	int err = merge.heap ? vector__reserve(&sorter->entries, runs * merge.buffer_length) :
			       -ENOMEM;

	for (size_t i = 0; i < runs && !err; i++) {
		merge.heap[i] = (struct run){
			.buffer = sorter->entries.items + i * merge.buffer_length,
			.unread = i * sorter->run_length,
			.last = min((i + 1) * sorter->run_length, sorter->spilled),
		};
		err = merge__refill(&merge, &merge.heap[i]);
	}
	for (size_t i = runs / 2; i-- && !err;)
		merge__sift_down(&merge, i);
	while (merge.count && !err)
		err = merge__step(&merge, consume, context);
	free(merge.heap);
	return err;
}

int sorter__finish(struct sorter *sorter, sorter_consumer *consume, void *context)
{
	int err = sorter->spilled ? sorter__spill(sorter) : sorter__sort_run(sorter);

	if (err)
		return err;
	if (sorter->spilled)
		return sorter__merge(sorter, consume, context);
	return consume(context, sorter->entries.items, sorter->entries.count);
}

void sorter__free(struct sorter *sorter)
{
	if (sorter->spilled)
		close(sorter->fd);
	sorter->spilled = 0;
	vector__free(&sorter->entries);
}
