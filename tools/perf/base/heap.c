// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/heap.h"

#include <assert.h>

/* The position of @parent's child that comes first; 0 if it has no child. */
static size_t first_child(const struct heap *heap, size_t parent)
{
	const struct heap_entry *entries = heap->entries.items;
	size_t left = 2 * parent + 1, right = left + 1;

	if (left >= heap->entries.count)
		return 0;
	return left + (right < heap->entries.count &&
		       heap_entry__precedes(&entries[right], &entries[left]));
}

/* Puts @entry in the place of the first one, and lets it sink to where it belongs. */
static void sift_down(struct heap *heap, struct heap_entry entry)
{
	struct heap_entry *entries = heap->entries.items;
	size_t at = 0, child;

	while ((child = first_child(heap, at)) && heap_entry__precedes(&entries[child], &entry)) {
		entries[at] = entries[child];
		at = child;
	}
	entries[at] = entry;
}

const struct heap_entry *heap__second(const struct heap *heap)
{
	size_t child = first_child(heap, 0);

	return child ? &heap->entries.items[child] : NULL;
}

int heap__push(struct heap *heap, struct heap_entry entry)
{
	size_t at = heap->entries.count;
	int err = vector__push(&heap->entries, entry);
	struct heap_entry *entries = heap->entries.items;

	if (err)
		return err;
	for (; at && heap_entry__precedes(&entry, &entries[(at - 1) / 2]); at = (at - 1) / 2)
		entries[at] = entries[(at - 1) / 2];
	entries[at] = entry;
	return 0;
}

void heap__update_first(struct heap *heap, uint64_t key, uint64_t tiebreak)
{
	assert(heap->entries.count);
	sift_down(heap, (struct heap_entry){ key, tiebreak, heap->entries.items[0].sequence });
}

void heap__pop(struct heap *heap)
{
	assert(heap->entries.count);
	sift_down(heap, heap->entries.items[--heap->entries.count]);
}

void heap__free(struct heap *heap)
{
	vector__free(&heap->entries);
}
