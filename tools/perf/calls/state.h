/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is known of one thread between two of its branches. Private to this folder. */
#pragma once

#include "calls/parking.h"
#include "calls/read_ahead.h"

/* Where the trace last left the program, for the kernel or for code that is not traced. */
struct departure {
	uint64_t ip; /* 0 if the trace is inside the program, or did not say */
	uint64_t next_ip; /* where it should come back; the same as @ip after an interrupt */
	bool interrupted; /* no instruction of the program caused it */
};

/* A frame that was found by unwinding the thread's real stack. */
struct real_frame {
	uint64_t ip;
	bool follows_call; /* it is a return address */
};

struct call_stack {
	struct stack stack; /* the current one; if empty, the next branch opens a frame */
	struct parking *parking; /* the other stacks of the process */
	struct scheduling_thread scheduling;
	bool switched; /* the stack pointer was loaded since the last call or return */
	struct stack_hint hint; /* of that load, if it had one; valid while @switched is */
	/* A signal came between a hinted load and its jump. */
	struct {
		struct stack_hint hint;
		uint64_t ip; /* where the program goes on; 0 if this is stale */
	} interrupted_switch;
	struct departure departure;
	VECTOR(struct real_frame) first_frames; /* innermost first; the first branch opens them */
	enum gap_certainty gap;

	struct read_ahead ahead;
	bool must_decide; /* true only while the ambiguous jump is taken for the second time */
	const struct call_path *replayed_path; /* of the branch that was replayed last */

	/* A child that is forked while its parent reads ahead must wait for its first frames. */
	struct call_stack *parent; /* that it waits for, or NULL */
	unsigned int waiting_ancestors; /* the length of that chain when it was forked */
	bool ended; /* call_stack__end() came during the wait, so the parent will delete it */
	uint64_t end_time; /* valid if it has ended */
};

static inline const struct stack *candidate__stack(const struct candidate *candidate,
						   const struct call_stack *calls)
{
	if (candidate->parked)
		return &candidate->parked->stack;
	return candidate->other_thread ?: &calls->stack;
}

/* Whether nothing is pending that would change the meaning of an ordinary branch. */
static inline bool call_stack__is_steady(const struct call_stack *calls)
{
	return calls->stack.frames.count && calls->stack.transfer.kind == TRANSFER_NONE &&
	       !calls->stack.transaction.open && !calls->switched && calls->gap == GAP_NONE &&
	       !calls->ahead.entries.count;
}

static inline int call_stack__start_read_ahead(struct call_stack *calls,
					       const struct deferred *first)
{
	if (vector__push(&calls->ahead.entries, *first))
		return -ENOMEM;
	calls->stack.context->reading_ahead++;
	return 0;
}
