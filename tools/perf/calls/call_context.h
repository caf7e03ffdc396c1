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
};

/* A callback that returns -errno makes the function that called it fail with that value. */
struct call_context {
	struct call_tree tree;
	struct loops loops;

	/* A call has ended. Callees are reported before their caller. */
	int (*call)(struct call_context *context, const struct call *call);
	int (*error)(struct call_context *context, enum stack_error error, struct thread *thread,
		     const struct branch *branch);
	/* Gives the final path of a branch that had a provisional one. May be NULL. */
	void (*correct_path)(struct call_context *context, const struct branch *branch,
			     uint64_t sample, const struct call_path *path);
};
