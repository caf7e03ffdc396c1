/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is known of one thread between two of its branches. Private to this folder. */
#pragma once

#include "calls/parking.h"

struct deferred_branch {
	struct branch branch;
	uint64_t sample;
};

/* The branches from an ambiguous jump on, kept until they show where it went. */
struct read_ahead {
	/* Empty unless reading ahead. The first is the jump, whose own cost is already charged. */
	VECTOR(struct deferred_branch) branches;
	VECTOR(uint64_t) returns; /* the targets of those that end a frame older than the jump */
	size_t open_calls; /* made by those branches, and not yet returned from */
	bool must_decide; /* true only while the jump is taken for the second time */
	const struct call_path *last_path; /* of the branch that was replayed last */
};

/* Where the trace last left the program, for the kernel or for code that is not traced. */
struct departure {
	uint64_t ip; /* 0 if the trace is inside the program, or did not say */
	uint64_t next_ip; /* where it should come back; the same as @ip after an interrupt */
	bool interrupted; /* no instruction of the program caused it */
};

struct call_stack {
	struct stack stack; /* the current one; empty only before the first branch */
	struct parking *parking; /* the other stacks of the process */
	bool switched; /* the stack pointer was loaded since the last call or return */
	struct departure departure;
	struct read_ahead ahead;
};
