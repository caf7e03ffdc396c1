/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows one thread's branches, and reports each call when it ends.
 *
 * When several frames or coroutines fit the target of a jump, the stack "reads
 * ahead": it sets the next branches aside until their returns show which one it
 * was. Until then it can give those branches only a provisional call path.
 */
#pragma once

#include "calls/call_context.h"

/* The most branches that a stack reads ahead. */
#define MAX_READ_AHEAD 16384
#define CALL_STACK_READS_AHEAD 1

struct call_stack;

/* @sibling is NULL, or the stack of a thread of the same process, whose coroutines are shared. */
struct call_stack *call_stack__new(struct call_context *context, struct thread *thread,
				   struct call_stack *sibling);
void call_stack__delete(struct call_stack *calls);

/*
 * Takes the thread's next branch, whose sample has the id @sample. @path gets the
 * call path that took it. Returns 0, -errno, or CALL_STACK_READS_AHEAD if the path
 * is provisional: the context's correct_path() will give the final one.
 */
int call_stack__branch(struct call_stack *calls, const struct branch *branch, uint64_t sample,
		       const struct call_path **path);
/* Whether some branch still has a provisional path. */
bool call_stack__is_reading_ahead(const struct call_stack *calls);
/* The path of the innermost open call; NULL before the first branch. */
const struct call_path *call_stack__path(const struct call_stack *calls);
/* A hardware transaction begins, or commits. */
void call_stack__transaction(struct call_stack *calls, bool begins);
/* Copies a parent's open calls to its forked child, which must have taken no branch yet. */
int call_stack__inherit(struct call_stack *child, struct call_stack *parent);
/* Ends every open call: the thread has exited or called exec, or the trace is over. */
int call_stack__end(struct call_stack *calls);
