/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The calls that can be seen in a viewport. Where there are too many to draw, those are chosen that
 * are open at each multiple of a step, which is a pixel or two. That takes in every call that is
 * wider than a step, a fair sample of the others, and the callers of all these.
 */
#pragma once

#include "report/ask/tracks.h"

struct slice {
	double start, end; /* positions */
	int64_t id, parent, thread, function;
	int64_t cost; /* its time or its branches, as the table has them; not end - start */
	uint32_t depth;
	uint16_t flags;
	uint16_t lane; /* above 0 for a coroutine whose calls overlap the thread's others */
};

struct slices {
	struct slice *items; /* by thread and lane; callers before their callees */
	size_t count, capacity;
	double step; /* 0 if no call is left out */
};

/* Free the vector even after a failure. */
int slices__find(struct slices *slices, struct tracks *tracks, const struct viewport *viewport);
/* Where a call is when the timeline is zoomed in on it. Its lane is 0. */
int slice__of_call(struct slice *slice, struct tracks *tracks, const struct axis *axis, int64_t id);
