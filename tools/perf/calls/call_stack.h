/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows one thread's branches, and reports each call when it ends.
 *
 * When several frames or coroutines fit the target of a jump, the stack "reads
 * ahead": it sets the next branches aside until their returns show which one it
 * was. Until then it can give those branches only a provisional call path.
 */
#pragma once

#include "abi/stack_hint.h"
#include "calls/call_context.h"

/* The most branches that a stack reads ahead. */
#define MAX_READ_AHEAD (1 << 17)

/* Where a thread is, between two of its branches. */
struct stack_place {
	const struct call_path *path; /* of the innermost open call; NULL if there is none */
	uint64_t call_id;
	uint64_t sample, time; /* of the last branch */
	const struct call_stack *calls; /* valid during the answer */
	bool in_kernel; /* the thread has entered it on purpose, and has not come back */
};

/* The start of a block from malloc(). */
struct place_request {
	int (*answer)(struct place_request *request, const struct stack_place *place);
	bool skips_kernel; /* the innermost call of the program is wanted */
};

/* @sibling is NULL, or the stack of a thread of the same process, whose coroutines are shared. */
struct call_stack *call_stack__new(struct call_context *context, struct thread *thread,
				   struct call_stack *sibling);
void call_stack__delete(struct call_stack *calls);

/*
 * Takes the thread's next branch, whose sample has the id @sample. @path gets the
 * call path that took it, which may be provisional.
 */
int call_stack__branch(struct call_stack *calls, const struct branch *branch, uint64_t sample,
		       const struct call_path **path);
/*
 * Whether the thread's newest sample, of any kind, has only a provisional path: 1, 0 or
 * -ENOMEM. If so, the context's correct_path() will give the final one.
 */
int call_stack__defer_sample(struct call_stack *calls, uint64_t sample);
/* Answers the request once the stack no longer reads ahead of this place, and frees it. */
int call_stack__find_place(struct call_stack *calls, struct place_request *request);
/* Stops reading ahead, and decides from what has been read so far. */
int call_stack__decide(struct call_stack *calls);
/* The path of the innermost open call; NULL before the first branch. */
const struct call_path *call_stack__path(const struct call_stack *calls);
/* Tells of a gap that the next branch does not show by itself. */
void call_stack__mark_gap(struct call_stack *calls, enum gap_certainty certainty);
/* Takes a hint about the thread's next non-local jump, or its setjmp. */
int call_stack__hint(struct call_stack *calls, const struct stack_hint *hint);
/* Under --only, a jump has left the traced call. Its frames wait under @key, or end if that is 0. */
int call_stack__leave_window(struct call_stack *calls, uint64_t key);
/* The thread goes on with the frames that wait under @key, at @time. */
int call_stack__resume_window(struct call_stack *calls, uint64_t key, uint64_t time);
/* A hardware transaction begins, or commits. */
int call_stack__transaction(struct call_stack *calls, bool begins);
/*
 * Adds a frame that was open before the trace began, outside those added so far. @ip is a return
 * address if @follows_call. Otherwise the frame is the first, or belongs to a signal.
 */
int call_stack__add_first_frame(struct call_stack *calls, uint64_t ip, bool follows_call);
/* Copies a parent's open calls to its forked child, which must have taken no branch yet. */
int call_stack__inherit(struct call_stack *child, struct call_stack *parent);
/*
 * Ends every open call: the thread has exited or called exec, or the trace is over.
 * If the thread was blocked in the kernel, its calls last until @time.
 */
int call_stack__end(struct call_stack *calls, uint64_t time);
/* Where each of the innermost @count calls stands, innermost first. Returns how many there are. */
size_t call_stack__sites(const struct call_stack *calls, struct location *sites, size_t count);
struct thread *call_stack__thread(const struct call_stack *calls);
/* The time of the last branch that was followed. */
uint64_t call_stack__time(const struct call_stack *calls);
