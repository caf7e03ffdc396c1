// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/thread_stacks.h"

#include <assert.h>

static struct thread_stacks *stacks_of(struct call_context *context)
{
	return container_of(context, struct thread_stacks, context);
}

static int deliver_call(struct call_context *context, const struct call *call)
{
	struct session_sink *sink = stacks_of(context)->output->sink;

	return sink->call ? sink->call(sink, call) : 0;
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
	};

	return losses__report(stacks_of(context)->losses, LOSS_UNDECIDED, 1,
			      (struct trace_error){ .kind = words[error].kind,
						    .message = words[error].message,
						    .thread = thread,
						    .ip = branch->to,
						    .time = branch->time,
						    .cpu = NO_CPU });
}

static void correct_path(struct call_context *context, const struct branch *branch, uint64_t sample,
			 const struct call_path *path)
{
	held_samples__correct_path(&stacks_of(context)->held, sample, branch->from, path);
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
	vector__free(&stacks->held.samples);
	call_tree__free(&stacks->context.tree);
	loops__free(&stacks->context.loops);
}

static struct call_stack *find(const struct thread_stacks *stacks, const struct thread *thread)
{
	if (thread->machine->pid != HOST_PID || thread->index >= stacks->by_thread.count)
		return NULL;
	return stacks->by_thread.items[thread->index];
}

struct call_stack *thread_stacks__get(struct thread_stacks *stacks, struct thread *thread)
{
	struct call_stack *calls = find(stacks, thread);

	assert(thread->machine->pid == HOST_PID);
	if (calls)
		return calls;
	while (stacks->by_thread.count <= thread->index)
		if (vector__push(&stacks->by_thread, NULL))
			return NULL;
	calls = call_stack__new(&stacks->context, thread, find(stacks, thread->leader));
	stacks->by_thread.items[thread->index] = calls;
	return calls;
}

int thread_stacks__release_samples(struct thread_stacks *stacks)
{
	return held_samples__release(&stacks->held, stacks->output);
}

int thread_stacks__fork(struct thread_stacks *stacks, struct thread *parent, struct thread *child)
{
	struct call_stack *from = find(stacks, parent), *to;

	if (!from)
		return 0;
	to = thread_stacks__get(stacks, child);
	return to ? call_stack__inherit(to, from) : -ENOMEM;
}

static int end_stack(struct call_stack **calls)
{
	int err = *calls ? call_stack__end(*calls) : 0;

	call_stack__delete(*calls);
	*calls = NULL;
	return err;
}

int thread_stacks__end_thread(struct thread_stacks *stacks, const struct thread *thread)
{
	int err = find(stacks, thread) ? end_stack(&stacks->by_thread.items[thread->index]) : 0;

	/* The thread's last branches may have left samples that were waiting for its stack. */
	return err ?: thread_stacks__release_samples(stacks);
}

int thread_stacks__end(struct thread_stacks *stacks)
{
	vector__for_each(calls, &stacks->by_thread) {
		int err = end_stack(calls);

		if (err)
			return err;
	}
	return thread_stacks__release_samples(stacks);
}
