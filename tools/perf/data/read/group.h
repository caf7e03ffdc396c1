/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * With perf's ":S" modifier, one sample record holds the values of a whole group
 * of counters. It is split into one sample for each counter that has changed
 * since it was last read, with the change as the sample's period.
 */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "data/format/record.h"

/* All zeros is a splitter that has seen no counter. */
struct group_splitter {
	struct hash last_values; /* by counter id and, if @per_thread, by tid */
	struct arena arena; /* holds those values */
	/* About the record being split. */
	size_t next, count; /* its counters from @next up to @count are still to be looked at */
	bool per_thread; /* its event is inherited by child threads */
	bool gave_one; /* a sample has been made from it already */
};

/* Starts to split a sample. Returns false if it has no known counter: deliver it as it is. */
bool group_splitter__start(struct group_splitter *splitter, const struct record *record);
/* Changes @record into the next counter's sample. Returns 1, 0 if there is none, or -ENOMEM. */
int group_splitter__next(struct group_splitter *splitter, struct record *record);
void group_splitter__free(struct group_splitter *splitter);
