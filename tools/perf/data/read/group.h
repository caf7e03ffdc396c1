/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A sample that reads counters (perf's ":S") stands for one sample of each
 * counter that has moved, with the movement as its period. All zeros is a set
 * of counters that were never read.
 */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "data/format/record.h"

struct group_splitter {
	struct hash last_values;
	struct arena arena;
	size_t next, count;
	bool per_thread, gave_one;
};

/* Starts on a sample; false if it is to be delivered as it is. */
bool group_splitter__start(struct group_splitter *splitter, const struct record *record);
/* Makes @record the next member's sample and returns 1; or 0, or -ENOMEM. */
int group_splitter__next(struct group_splitter *splitter, struct record *record);
void group_splitter__free(struct group_splitter *splitter);
