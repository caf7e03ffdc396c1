/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The first branch at which two traces differ.
 *
 * Two branches are the same if they go from and to the same offsets in functions of the same
 * names, so load addresses do not matter. Scheduling does not either: threads are paired in the
 * order of their first branches, and compared pair by pair.
 */
#pragma once

#include "report/ask/database.h"

struct difference {
	bool found; /* the rest is valid only if this is set */
	size_t thread; /* counted from 0, in the order of first branches */
	int64_t alike; /* the number of that thread's branches before the difference */
	int64_t samples[2]; /* the branch in each trace; 0 where the thread has ended */
	bool in_library; /* either branch is made by a library's code */
};

struct first_difference {
	const struct database *lacks_branches; /* unless NULL, nothing could be compared */
	struct difference anywhere;
	/* Libraries often differ over nothing, such as the alignment of a string. */
	struct difference outside_libraries; /* looked for only if anywhere.in_library */
};

int first_difference__find(struct first_difference *first, struct database *databases[2]);
/* One row and column, as in "f+0x5 -> f+0x13 (sample 12, tid 34)". */
int first_difference__describe(struct database *database, int64_t sample, sqlite3_stmt **row);
