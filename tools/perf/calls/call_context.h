/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the call stacks of all threads share: the call tree, the loops, and where results go. */
#pragma once

#include "calls/call_tree.h"
#include "calls/loops.h"
#include "machine/machine.h"

/* A stack that grows deeper than this is ended, and a new one begins. */
#define MAX_CALL_DEPTH (1 << 22)

/* Why a call stack had to guess. */
enum stack_error {
	STACK_AMBIGUOUS, /* several frames or coroutines fit the target of a jump */
	STACK_UNMATCHED, /* none does */
	STACK_TOO_DEEP,
	STACK_LOST_TRACE, /* a gap that no decoder has reported for this thread */
};

/* Whether some of a thread's trace is missing before its next branch. */
enum gap_certainty {
	GAP_NONE,
	GAP_POSSIBLE, /* yes, unless the thread resumes where it left off */
	GAP_CERTAIN,
};

struct call_stack;

/* A callback that returns -errno makes the function that called it fail with that value. */
struct call_context {
	struct call_tree tree;
	struct loops loops;
	uint64_t undecided_insns; /* executed under a call that was flagged, after the flag */
	bool has_windows; /* the trace begins at each call of some functions, and ends at its return */
	size_t reading_ahead; /* how many call stacks are */

	/* A call has ended. Callees are reported before their caller. */
	int (*call)(struct call_context *context, const struct call *call);
	int (*error)(struct call_context *context, enum stack_error error, struct thread *thread,
		     const struct branch *branch);
	/* Gives the final path of a sample that had a provisional one. May be NULL. */
	void (*correct_path)(struct call_context *context, const struct call_stack *calls,
			     uint64_t sample, const struct call_path *path);
};
