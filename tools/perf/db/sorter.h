/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sorts the entries of an index in bounded memory. They must come in order of rowid. */
#pragma once

#include <stdint.h>

#include "base/vector.h"

struct index_entry {
	int64_t key, rowid;
};

struct sorter {
	const char *folder; /* for the runs that are spilled */
	size_t run_length; /* entries that are sorted in memory at a time */
	VECTOR(struct index_entry) entries;
	size_t spilled; /* entries in the file, which is open only if there are any */
	int fd;
};

typedef int sorter_consumer(void *context, const struct index_entry *entries, size_t count);

int sorter__add(struct sorter *sorter, int64_t key, int64_t rowid);
/* Delivers every entry, by key and then rowid. */
int sorter__finish(struct sorter *sorter, sorter_consumer *consume, void *context);
/* Sorts the entries in memory, which sorter__finish() otherwise does. */
int sorter__sort_run(struct sorter *sorter);
void sorter__free(struct sorter *sorter);
