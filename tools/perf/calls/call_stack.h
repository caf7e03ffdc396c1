/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows one thread's branches, and reports each call when it ends. */
#pragma once

#include "calls/call_tree.h"
#include "calls/loops.h"
#include "machine/machine.h"

/* Deeper than this, the stack is ended and a new one begins. */
#define MAX_CALL_DEPTH (1 << 22)

/* The most branches that we wait for, to learn where an ambiguous jump went. */
#define MAX_LOOKAHEAD 16384
#define CALL_STACK_READS_AHEAD 1

enum call_doubt {
	DOUBT_WHICH_FRAME, /* several frames or coroutines fit where the flow went */
	DOUBT_NO_FRAME, /* none does */
	DOUBT_TOO_DEEP,
};

/* What all the threads of a trace share. A function that returns -errno ends the work. */
struct call_context {
	struct call_tree tree;
	struct loops loops;
	int (*call)(struct call_context *context, const struct call *call);
	int (*doubt)(struct call_context *context, enum call_doubt doubt, struct thread *thread,
		     const struct branch *branch);
	/* The real path of a branch that was read ahead. May be NULL. */
	void (*place)(struct call_context *context, const struct branch *branch, uint64_t sample,
		      const struct call_path *path);
};

struct call_stack;

/* Coroutines can move between a thread and its @sibling, which may be NULL. */
struct call_stack *call_stack__new(struct call_context *context, struct thread *thread,
				   struct call_stack *sibling);
void call_stack__delete(struct call_stack *calls);

/*
 * @path gets the call path that took the branch. If the result is
 * CALL_STACK_READS_AHEAD it is that of an ambiguous jump, until place() knows better.
 */
int call_stack__branch(struct call_stack *calls, const struct branch *branch, uint64_t sample,
		       const struct call_path **path);
bool call_stack__is_reading_ahead(const struct call_stack *calls);
/* NULL before the first branch. */
const struct call_path *call_stack__path(const struct call_stack *calls);
/* A hardware transaction begins, or commits. */
void call_stack__transaction(struct call_stack *calls, bool begins);
/* Gives a forked child, which has not run, the stack of its parent. */
int call_stack__inherit(struct call_stack *child, struct call_stack *parent);
/* Ends every open call: the thread has exited or called exec, or the trace is over. */
int call_stack__end(struct call_stack *calls);
