/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The times of the records that change maps or threads. Knowing them beforehand, a
 * trace can be decoded up to the next such record, past any samples in between.
 */
#pragma once

#include "data/read/events.h"

/* All zeros is an empty list. */
struct change_times {
	VECTOR(uint64_t) times; /* ascending, after change_times__finish() */
	bool is_incomplete; /* there were too many to keep, and @times is empty */
};

/* Takes any record of the kernel's, and keeps its time if record__changes_machine() will hold. */
void change_times__add(struct change_times *changes, const struct events *events,
		       struct raw_record *raw);
void change_times__finish(struct change_times *changes);
void change_times__free(struct change_times *changes);
