/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A binary min-heap for merging sorted sequences. It holds one entry for each
 * sequence, with the key of that sequence's next element. All zeros is an empty heap.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

struct heap_entry {
	uint64_t key;
	uint64_t tiebreak; /* orders entries that have the same key */
	void *sequence; /* the caller's */
};

struct heap {
	VECTOR(struct heap_entry) entries; /* no entry comes before its parent, at (i - 1) / 2 */
};

static inline bool heap_entry__precedes(const struct heap_entry *a, const struct heap_entry *b)
{
	return a->key != b->key ? a->key < b->key : a->tiebreak < b->tiebreak;
}

/* The entry that comes first; NULL if the heap is empty. */
static inline const struct heap_entry *heap__first(const struct heap *heap)
{
	return heap->entries.count ? heap->entries.items : NULL;
}

/* The entry that comes second, or NULL. A merge can stay in the first sequence up to there. */
const struct heap_entry *heap__second(const struct heap *heap);

/* 0 or -ENOMEM. */
int heap__push(struct heap *heap, struct heap_entry entry);
/* Gives the first entry a new key, once its sequence has advanced. The heap must not be empty. */
void heap__update_first(struct heap *heap, uint64_t key, uint64_t tiebreak);
/* Removes the first entry, once its sequence has ended. The heap must not be empty. */
void heap__pop(struct heap *heap);
void heap__free(struct heap *heap);
