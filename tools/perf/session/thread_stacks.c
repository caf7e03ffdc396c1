// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/thread_stacks.h"

#include <assert.h>

/* Other threads may give any number of samples while one that reads ahead is asleep. */
#define MAX_HELD_SAMPLES (1 << 17)

static struct thread_stacks *stacks_of(struct call_context *context)
{
	return container_of(context, struct thread_stacks, context);
}

static int deliver_call(struct call_context *context, const struct call *call)
{
	return output__call(stacks_of(context)->output, call);
}

static int deliver_error(struct call_context *context, enum stack_error error,
			 struct thread *thread, const struct branch *branch)
{
	static const struct {
		const char *kind, *message;
	} words[] = {
		[STACK_AMBIGUOUS] = { "ambiguous-stack",
				      "Several frames or coroutines fit this jump; the likeliest was taken" },
		[STACK_UNMATCHED] = { "unmatched-return", "No open call fits this return or jump" },
		[STACK_TOO_DEEP] = { "too-deep", "The call stack passed the limit of depth" },
		[STACK_LOST_TRACE] = { "lost-data",
				       "The thread ran on a CPU whose trace is missing" },
	};

	return losses__report(stacks_of(context)->losses,
			      error == STACK_LOST_TRACE ? LOSS_GAPS : LOSS_UNDECIDED, 1,
			      (struct trace_error){ .kind = words[error].kind,
						    .message = words[error].message,
						    .thread = thread,
						    .ip = branch->to,
						    .time = branch->time,
						    .cpu = NO_CPU });
}

static void correct_path(struct call_context *context, const struct call_stack *calls,
			 uint64_t sample, const struct call_path *path)
{
	held_samples__correct_path(&stacks_of(context)->held, calls, sample, path);
}

int thread_stacks__init(struct thread_stacks *stacks)
{
	stacks->context.call = deliver_call;
	stacks->context.error = deliver_error;
	stacks->context.correct_path = correct_path;
	return call_tree__init(&stacks->context.tree);
}

void thread_stacks__free(struct thread_stacks *stacks)
{
	vector__for_each(calls, &stacks->by_thread)
		call_stack__delete(*calls);
	vector__free(&stacks->by_thread);
	held_samples__free(&stacks->held);
	call_tree__free(&stacks->context.tree);
	loops__free(&stacks->context.loops);
}

struct call_stack *thread_stacks__find(const struct thread_stacks *stacks,
				       const struct thread *thread)
{
	if (thread->machine->pid != HOST_PID || thread->index >= stacks->by_thread.count)
		return NULL;
	return stacks->by_thread.items[thread->index];
}

struct call_stack *thread_stacks__get(struct thread_stacks *stacks, struct thread *thread)
{
	struct call_stack *calls = thread_stacks__find(stacks, thread);

	assert(thread->machine->pid == HOST_PID);
	if (calls)
		return calls;
	while (stacks->by_thread.count <= thread->index)
		if (vector__push(&stacks->by_thread, NULL))
			return NULL;
	/* Threads share coroutines through their leader, even if --only traces nothing of that. */
	if (stacks->context.has_windows && thread != thread->leader &&
	    !thread_stacks__get(stacks, thread->leader))
		return NULL;
	calls = call_stack__new(&stacks->context, thread,
				thread_stacks__find(stacks, thread->leader));
	stacks->by_thread.items[thread->index] = calls;
	return calls;
}

int thread_stacks__release_samples(struct thread_stacks *stacks)
{
	return held_samples__release(&stacks->held, stacks->output);
}

int thread_stacks__hold(struct thread_stacks *stacks, const struct sample *sample,
			const struct marker *marker, bool traced)
{
	struct call_stack *calls = traced ? thread_stacks__find(stacks, sample->thread) : NULL;
	int waits = calls ? call_stack__defer_sample(calls, sample->id) : 0;
	struct held_samples *held = &stacks->held;
	int err;

	if (waits < 0)
		return waits;
	err = held_samples__add(held, sample, marker, waits ? calls : NULL);
	while (!err) {
		err = held_samples__release(held, stacks->output);
		if (err || held_samples__count(held) < MAX_HELD_SAMPLES)
			break;
		err = call_stack__decide(held_samples__awaited(held));
	}
	return err;
}

void thread_stacks__mark_gap(struct thread_stacks *stacks, const struct thread *thread,
			     enum gap_certainty certainty)
{
	struct call_stack *calls = thread_stacks__find(stacks, thread);

	if (calls)
		call_stack__mark_gap(calls, certainty);
}

int thread_stacks__fork(struct thread_stacks *stacks, struct thread *parent, struct thread *child)
{
	struct call_stack *from = thread_stacks__find(stacks, parent), *to;

	if (!from || thread_stacks__find(stacks, child))
		return 0;
	to = thread_stacks__get(stacks, child);
	return to ? call_stack__inherit(to, from) : -ENOMEM;
}

static int end_stack(struct thread_stacks *stacks, struct call_stack **calls, uint64_t time)
{
	int err = *calls ? call_stack__end(*calls, min(time, stacks->traced_until)) : 0;

	call_stack__delete(*calls);
	*calls = NULL;
	return err;
}

int thread_stacks__end_thread(struct thread_stacks *stacks, const struct thread *thread,
			      uint64_t time)
{
	int err = 0;

	if (thread_stacks__find(stacks, thread))
		err = end_stack(stacks, &stacks->by_thread.items[thread->index], time);
	/* The thread's last branches may have left samples that were waiting for its stack. */
	return err ?: thread_stacks__release_samples(stacks);
}

uint64_t thread_stacks__end_time(const struct thread_stacks *stacks, uint64_t time)
{
	vector__for_each(calls, &stacks->by_thread)
		if (*calls)
			time = max(time, call_stack__time(*calls));
	return time;
}

int thread_stacks__end(struct thread_stacks *stacks, uint64_t time)
{
	time = thread_stacks__end_time(stacks, time);
	vector__for_each(calls, &stacks->by_thread) {
		int err = end_stack(stacks, calls, time);

		if (err)
			return err;
	}
	stacks->losses->counts[LOSS_UNDECIDED_INSNS] = stacks->context.undecided_insns;
	return thread_stacks__release_samples(stacks);
}
