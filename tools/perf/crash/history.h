/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Collects how a crashed thread got there: the calls that were open, and its last branches. */
#pragma once

#include "base/vector.h"
#include "calls/call_tree.h"
#include "session/session.h"

struct last_branch {
	uint64_t from, to; /* @to is 0 where the trace does not follow, as into the kernel */
	struct location source, target;
	uint32_t flags; /* BRANCH_* */
	uint64_t repeats; /* how many times in a row it was taken; at least 1 */
};

/* Its locations and calls point into the session, which must outlive it. */
struct crash_history {
	struct session_sink sink;
	int32_t tid; /* the thread that crashed; the others are ignored */
	struct last_branch *ring; /* entry n, counting from 0, is at n % @ring_size */
	size_t ring_size; /* at least 1 */
	uint64_t entry_count; /* all that were made, so it may pass @ring_size */
	uint64_t branch_count; /* the sum of their repeats */
	VECTOR(struct call) stack; /* innermost first; valid after crash_history__collect() */
};

/* Decodes the whole session. Free the history whatever this returns. */
int crash_history__collect(struct crash_history *history, struct session *session, int32_t tid,
			   size_t ring_size);
void crash_history__free(struct crash_history *history);
