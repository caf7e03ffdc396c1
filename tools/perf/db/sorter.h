/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sorts the entries of an index in bounded memory. They should come in order of rowid:
 * each step back costs one more pass over its batch.
 * A "batch" is as many entries as are sorted in memory at one time.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

struct index_entry {
	int64_t key, rowid;
};

/* Set the first two fields, and leave the others zero. */
struct sorter {
	const char *folder; /* for the scratch file */
	size_t batch_length; /* in entries */
	VECTOR(struct index_entry) entries; /* the last batch */
	bool is_sorted; /* that batch is sorted by key, and takes no more entries */
	size_t spilled; /* entries in the scratch file, as sorted batches */
	int fd; /* the scratch file; valid only if @spilled is not 0 */
};

typedef int sorter_consumer(void *context, const struct index_entry *entries, size_t count);

/* For sorter__add(). */
int sorter__make_room(struct sorter *sorter);

static inline int sorter__add(struct sorter *sorter, int64_t key, int64_t rowid)
{
	if (unlikely(sorter->entries.count == sorter->entries.capacity)) {
		int err = sorter__make_room(sorter);

		if (err)
			return err;
	}
	sorter->entries.items[sorter->entries.count++] = (struct index_entry){ key, rowid };
	return 0;
}

/* Delivers every entry, by key and then rowid. */
int sorter__finish(struct sorter *sorter, sorter_consumer *consume, void *context);
/* Sorts the last batch ahead of sorter__finish(). Another thread may call this. */
int sorter__sort_batch(struct sorter *sorter);
void sorter__free(struct sorter *sorter);
