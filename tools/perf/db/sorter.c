// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each batch is sorted by a radix sort on the key. That sort is stable, so rowids
 * stay in order without being looked at. Batches are spilled to one file, and
 * merged in one pass through a heap.
 */
#include "db/sorter.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "base/heap.h"
#include "base/huge_pages.h"
#include "base/interrupt.h"
#include "base/io.h"

#define DIGIT_BITS 11
/* Past this many entries, there is room for a whole batch. */
#define FIRST_CAPACITY (1 << 14)
#define ENTRY_SIZE sizeof(struct index_entry)

/* With its sign bit flipped, a key sorts as an unsigned number. */
static uint64_t unsigned_key(int64_t key)
{
	return (uint64_t)key ^ 1ULL << 63;
}

/* Some bits of a key's distance from the least key. */
struct digit {
	uint64_t least;
	unsigned int shift;
	size_t mask;
};

static size_t digit_of(int64_t key, struct digit digit)
{
	return (unsigned_key(key) - digit.least) >> digit.shift & digit.mask;
}

static int sort_by_digit(const struct index_entry *from, struct index_entry *to, size_t count,
			 struct digit digit)
{
	size_t size = (digit.mask + 2) * sizeof(uint32_t);
	uint32_t *places = huge_pages__alloc(size);

	if (!places)
		return -ENOMEM;
	memset(places, 0, size);
	for (size_t i = 0; i < count; i++)
		places[digit_of(from[i].key, digit) + 1]++;
	for (size_t value = 1; value <= digit.mask; value++)
		places[value] += places[value - 1];
	for (size_t i = 0; i < count; i++)
		to[places[digit_of(from[i].key, digit)]++] = from[i];
	free(places);
	return 0;
}

/* Where the rowids that ascend from @start on end. */
static size_t ascent_end(const struct index_entry *entries, size_t start, size_t count)
{
	while (++start < count && entries[start].rowid > entries[start - 1].rowid)
		;
	return start;
}

/* Merges the entries from @middle to @end into those before them. */
static int merge_by_rowid(struct index_entry *entries, size_t middle, size_t end)
{
	size_t later = end - middle;
	struct index_entry *copy = malloc(later * ENTRY_SIZE);

	if (!copy)
		return -ENOMEM;
	memcpy(copy, entries + middle, later * ENTRY_SIZE);
	while (later) {
		if (middle && entries[middle - 1].rowid > copy[later - 1].rowid)
			entries[--end] = entries[--middle];
		else
			entries[--end] = copy[--later];
	}
	free(copy);
	return 0;
}

static int sort_by_rowid(struct index_entry *entries, size_t count)
{
	int err = 0;

	for (size_t middle = ascent_end(entries, 0, count), end; middle < count && !err;
	     middle = end) {
		end = ascent_end(entries, middle, count);
		err = merge_by_rowid(entries, middle, end);
	}
	return err;
}

static int sorter__sort_by_key(struct sorter *sorter)
{
	struct index_entry *entries = sorter->entries.items, *spare;
	size_t count = sorter->entries.count;
	uint64_t least = UINT64_MAX, most = 0;
	unsigned int bits, digit_bits;
	bool sorted = true;
	int err = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t key = unsigned_key(entries[i].key);

		sorted &= key >= most;
		least = min(least, key);
		most = max(most, key);
	}
	if (sorted)
		return 0;
	bits = 64 - __builtin_clzll(most - least);
	/* Keys are mostly ids, which lie close together. One pass then sorts them. */
	digit_bits = (most - least) / 2 < count ? bits : DIGIT_BITS;
	spare = huge_pages__alloc(sorter->entries.capacity * ENTRY_SIZE);
	if (!spare)
		return -ENOMEM;
	for (unsigned int shift = 0; shift < bits; shift += digit_bits) {
		err = sort_by_digit(entries, spare, count,
				    (struct digit){ least, shift, (1UL << digit_bits) - 1 });
		if (err)
			break;
		sorter->entries.items = spare;
		spare = entries;
		entries = sorter->entries.items;
	}
	free(spare);
	return err;
}

int sorter__sort_batch(struct sorter *sorter)
{
	int err;

	if (sorter->is_sorted)
		return 0;
	err = sort_by_rowid(sorter->entries.items, sorter->entries.count) ?:
		      sorter__sort_by_key(sorter);
	sorter->is_sorted = !err;
	return err;
}

static int sorter__spill(struct sorter *sorter)
{
	size_t count = sorter->entries.count;
	int err = sorter__sort_batch(sorter);

	if (err)
		return err;
	if (!sorter->spilled)
		sorter->fd = io__scratch_file(sorter->folder);
	if (sorter->fd < 0)
		return sorter->fd;
	sorter->spilled += count;
	sorter->entries.count = 0;
	sorter->is_sorted = false;
	return io__write(sorter->fd, sorter->entries.items, count * ENTRY_SIZE);
}

int sorter__make_room(struct sorter *sorter)
{
	size_t count = sorter->entries.count;
	size_t capacity = min(count ? sorter->batch_length : FIRST_CAPACITY, sorter->batch_length);
	struct index_entry *entries;

	if (count == sorter->batch_length)
		return sorter__spill(sorter);
	entries = huge_pages__alloc(capacity * ENTRY_SIZE);
	if (!entries)
		return -ENOMEM;
	if (count)
		memcpy(entries, sorter->entries.items, count * ENTRY_SIZE);
	free(sorter->entries.items);
	sorter->entries.items = entries;
	sorter->entries.capacity = capacity;
	return 0;
}

/* One sorted batch in the scratch file, as the merge reads it. */
struct spilled_batch {
	struct index_entry *buffer; /* room for the merge's buffer_length entries */
	const struct index_entry *next, *end; /* what is in the buffer and not yet merged */
	size_t unread, last; /* what is left in the file, as positions in entries */
};

struct merge {
	int fd;
	size_t buffer_length;
	struct heap heap; /* the batches that have entries left */
};

/* Leaves the buffer empty once the whole batch has been read. */
static int merge__refill(const struct merge *merge, struct spilled_batch *batch)
{
	size_t count = min(merge->buffer_length, batch->last - batch->unread);
	uint64_t offset = batch->unread * ENTRY_SIZE;

	if (interrupted())
		return -EINTR;
	batch->unread += count;
	batch->next = batch->buffer;
	batch->end = batch->buffer + count;
	return io__read_all_at(merge->fd, batch->buffer, count * ENTRY_SIZE, offset);
}

static struct heap_entry next_in(struct spilled_batch *batch)
{
	return (struct heap_entry){ unsigned_key(batch->next->key), batch->next->rowid, batch };
}

/* Delivers entries of the first batch until those of another batch come before them. */
static int merge__step(struct merge *merge, sorter_consumer *consume, void *context)
{
	struct spilled_batch *batch = heap__first(&merge->heap)->sequence;
	const struct heap_entry *second = heap__second(&merge->heap);
	const struct index_entry *first = batch->next;
	struct heap_entry next;
	int err;

	while (++batch->next < batch->end) {
		next = next_in(batch);
		if (second && heap_entry__precedes(second, &next))
			break;
	}
	err = consume(context, first, batch->next - first);
	if (!err && batch->next == batch->end)
		err = merge__refill(merge, batch);
	if (err)
		return err;
	if (batch->next == batch->end) {
		heap__pop(&merge->heap);
	} else {
		next = next_in(batch);
		heap__update_first(&merge->heap, next.key, next.tiebreak);
	}
	return 0;
}

static int sorter__merge(struct sorter *sorter, sorter_consumer *consume, void *context)
{
	size_t length = sorter->batch_length, count = (sorter->spilled + length - 1) / length;
	struct spilled_batch *batches = calloc(count, sizeof(*batches));
	/* The batches' buffers share the memory in which they were sorted. */
	struct merge merge = { .fd = sorter->fd, .buffer_length = max(length / count, 1) };
	int err;

	if (!batches)
		return -ENOMEM;
	err = vector__reserve(&sorter->entries, count * merge.buffer_length);
	for (size_t i = 0; i < count && !err; i++) {
		batches[i] = (struct spilled_batch){
			.buffer = sorter->entries.items + i * merge.buffer_length,
			.unread = i * length,
			.last = min((i + 1) * length, sorter->spilled),
		};
		err = merge__refill(&merge, &batches[i]);
		if (!err)
			err = heap__push(&merge.heap, next_in(&batches[i]));
	}
	while (!err && heap__first(&merge.heap))
		err = merge__step(&merge, consume, context);
	heap__free(&merge.heap);
	free(batches);
	return err;
}

int sorter__finish(struct sorter *sorter, sorter_consumer *consume, void *context)
{
	int err = sorter->spilled ? sorter__spill(sorter) : sorter__sort_batch(sorter);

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
