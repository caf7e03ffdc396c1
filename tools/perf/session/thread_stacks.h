/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The call stack of each traced thread. Passes their calls and guesses on to the sink. */
#pragma once

#include "calls/call_stack.h"
#include "session/held_samples.h"
#include "session/losses.h"

struct thread_stacks {
	/* The session sets these before thread_stacks__init(). */
	struct output *output;
	struct losses *losses;
	uint64_t traced_until; /* a blocked call lasts no longer than this; 0 without timestamps */

	struct call_context context; /* recorded samples and probes add to its tree too */
	VECTOR(struct call_stack *) by_thread; /* by a host thread's index; NULL if it has none */
	struct held_samples held;
};

int thread_stacks__init(struct thread_stacks *stacks);
void thread_stacks__free(struct thread_stacks *stacks);

/* NULL if the thread has none. */
struct call_stack *thread_stacks__find(const struct thread_stacks *stacks,
				       const struct thread *thread);
/* Finds or makes the stack of a thread of the host. NULL when out of memory. */
struct call_stack *thread_stacks__get(struct thread_stacks *stacks, struct thread *thread);

/* Follows a branch on one of the stacks, and gives its call path, which may be provisional. */
static inline int thread_stacks__branch(struct thread_stacks *stacks, struct call_stack *calls,
					const struct branch *branch, uint64_t sample_id,
					const struct call_path **path)
{
	(void)stacks;
	return call_stack__branch(calls, branch, sample_id, path);
}

/* Whether samples must go through thread_stacks__sample(), to wait for their call paths. */
static inline bool thread_stacks__is_holding(const struct thread_stacks *stacks)
{
	return stacks->context.reading_ahead || stacks->held.samples.count;
}

/* Queues a sample, and delivers those that need not wait. @traced is false for a recorded one. */
int thread_stacks__hold(struct thread_stacks *stacks, const struct sample *sample,
			const struct marker *marker, bool traced);

/* Delivers a sample of the trace, or holds it while some call path is provisional. */
static inline int thread_stacks__sample(struct thread_stacks *stacks, const struct sample *sample)
{
	if (unlikely(thread_stacks__is_holding(stacks)))
		return thread_stacks__hold(stacks, sample, NULL, true);
	return output__sample(stacks->output, sample);
}

/* Delivers the held samples that have their final paths. */
int thread_stacks__release_samples(struct thread_stacks *stacks);

/* Some of the thread's trace may be missing before its next branch. */
void thread_stacks__mark_gap(struct thread_stacks *stacks, const struct thread *thread,
			     enum gap_certainty certainty);

/* A new process starts with a copy of its parent's open calls. */
int thread_stacks__fork(struct thread_stacks *stacks, struct thread *parent, struct thread *child);
/* Ends the open calls of a thread that exits or calls exec. */
int thread_stacks__end_thread(struct thread_stacks *stacks, const struct thread *thread,
			      uint64_t time);
/* When the recording ends, if its last record has that @time. */
uint64_t thread_stacks__end_time(const struct thread_stacks *stacks, uint64_t time);
/* Ends all that are still open when the recording does, whose last record has that time. */
int thread_stacks__end(struct thread_stacks *stacks, uint64_t time);
