/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A stack is "parked" while no thread executes on it: its coroutine has switched
 * to another. A process's parked stacks are indexed by their "resume points", the
 * places in the code where each could go on. Private to this folder.
 */
#pragma once

#include <sys/queue.h>

#include "calls/stack.h"

/* A stack and a depth in it, at which execution may go on after a non-local jump. */
struct candidate {
	/* At most one of these is not NULL. If both are, it is the thread's current stack. */
	struct parked_stack *parked;
	struct stack *other_thread; /* the current stack of another thread of the process */

	size_t depth; /* how many of its frames stay open */
	enum {
		ACTION_UNWIND, /* the frames above are skipped */
		ACTION_RETURN, /* likewise, but the frame at index @depth returns normally */
		ACTION_ENTER, /* they are skipped, and the target's function is entered by a jump */
	} action;
};

/* A thread that has called a scheduler, so that others may take over its frames. */
struct scheduling_thread {
	LIST_ENTRY(scheduling_thread) link;
	struct stack *stack; /* its current one; NULL if the thread is not in the list */
};

/* How a parked stack could go on, and what the key of that resume point is. */
enum resume_kind {
	RESUME_BY_RETURN, /* of the function that switched; the key is its return address */
	RESUME_BY_JUMP, /* from a scheduler; the key is the return address of its call */
	RESUME_BY_LONGJMP, /* the key is the return address of a setjmp */
	RESUME_IN_FUNCTION, /* the switch is inlined; the key is the top function's symbol */

	/* These are for hints. */
	RESUME_AT_POINTER, /* the key is the stack pointer at which it was left */
	RESUME_AT_SETJMP_POINTER, /* the key is one that a setjmp saved */
	RESUME_AS_GOROUTINE, /* the key is the goroutine */

	RESUME_AS_WINDOW, /* the key is in the remarks that say when --only leaves and resumes it */
};

struct resume_point {
	TAILQ_ENTRY(resume_point) link;
	TAILQ_HEAD(resume_queue, resume_point) * queue; /* all of its kind and key, oldest first */
	struct candidate candidate;
};

struct parked_stack {
	TAILQ_ENTRY(parked_stack) link; /* oldest first */
	struct stack stack; /* not empty; its frames do not change while it is parked */
	size_t point_count;
	struct resume_point points[];
};

struct parking;

/* Adds a reference to @parking, or makes a new one if that is NULL. NULL when out of memory. */
struct parking *parking__get(struct parking *parking);
/* Drops a reference. The last one frees the stacks, without reporting their calls. */
void parking__put(struct parking *parking);

/* The one that has waited longest, or NULL. Its link leads to the others. */
const struct resume_point *parking__find(const struct parking *parking, enum resume_kind kind,
					 uint64_t key);
const struct resume_point *parking__find_newest(const struct parking *parking,
						enum resume_kind kind, uint64_t key);
struct parked_stack *parking__oldest(const struct parking *parking);

/* Does nothing if @thread is in the list already. It must be removed before it is freed. */
void parking__add_thread(struct parking *parking, struct scheduling_thread *thread,
			 struct stack *stack);
void parking__remove_thread(struct scheduling_thread *thread);
/* The first, or NULL. Its link leads to the others. */
const struct scheduling_thread *parking__threads(const struct parking *parking);

/* Some stack was chosen among several that fit, so any two may have been mistaken. */
void parking__note_guess(struct parking *parking);
bool parking__has_guessed(const struct parking *parking);

/*
 * Parks another thread's stack, which that thread has left by its call at index @depth.
 * The thread goes on with copies of the frames from there up, as a tree of their own.
 */
int parking__take_from_thread(struct parking *parking, struct stack *other, size_t depth,
			      struct parked_stack **parked);
/* Parks what @current holds, and replaces it with @next, or with an empty stack if that is NULL. */
int parking__switch(struct parking *parking, struct stack *current, struct parked_stack *next);
/*
 * Takes the frames out of @current, and parks them under @key, in place of any that had it. With
 * a @key of 0, their calls end.
 */
int parking__leave_window(struct parking *parking, struct stack *current, uint64_t key);
/* Puts those frames into @current, which is empty. If they are gone, it stays so. */
void parking__resume_window(struct parking *parking, struct stack *current, uint64_t key);
/* Ends the calls of a stack that will not be resumed, and frees it. */
int parking__end_stack(struct parking *parking, struct parked_stack *parked);
/* Ends the calls of all parked stacks, unless another thread could still resume them. */
int parking__end(struct parking *parking);
