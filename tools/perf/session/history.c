// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/history.h"

#include <string.h>

/* Calls that never return would add up without end. Past this, the older half is dropped. */
#define MAX_OPEN_CALLS (1 << 16)

struct open_call {
	uint64_t return_to;
	bool left_trace; /* its target is not traced, so its return will not be seen */
};

struct thread_history {
	VECTOR(struct open_call) calls; /* outermost first */
	uint64_t branch_count; /* so far; the newest is at (branch_count - 1) % the ring's size */
	struct perf_branch_entry ring[]; /* the itrace option last_branches gives its size */
};

struct history {
	const struct itrace_options *itrace;
	struct hash threads; /* (tid, 0) -> struct thread_history */
	uint64_t skipped;

	/* What the last sample points to. */
	struct sample_fields fields;
	struct perf_branch_entry branches[ITRACE_MAX_HISTORY];
	uint64_t addresses[2 * ITRACE_MAX_HISTORY]; /* each may need a context marker before it */
	struct call_chain chain;
};

struct history *history__new(const struct itrace_options *itrace)
{
	struct history *history = calloc(1, sizeof(*history));

	if (history)
		history->itrace = itrace;
	return history;
}

static void thread_history__delete(struct thread_history *thread)
{
	if (thread)
		vector__free(&thread->calls);
	free(thread);
}

void history__delete(struct history *history)
{
	if (!history)
		return;
	hash__for_each(slot, &history->threads)
		thread_history__delete(slot->value);
	hash__free(&history->threads);
	call_chain__free(&history->chain);
	free(history);
}

void history__forget(struct history *history, int32_t tid)
{
	thread_history__delete(hash__remove(&history->threads, tid, 0));
}

/* NULL when out of memory. */
static struct thread_history *history__of(struct history *history, const struct thread *thread)
{
	struct thread_history *found = hash__find(&history->threads, thread->tid, 0);

	if (found)
		return found;
	found = calloc(1, sizeof(*found) + history->itrace->last_branches * sizeof(*found->ring));
	if (found && hash__put(&history->threads, thread->tid, 0, found)) {
		free(found);
		return NULL;
	}
	return found;
}

static int open_call(struct thread_history *thread, const struct branch *branch)
{
	struct open_call call = { branch->from + branch->length, branch->flags & BRANCH_TRACE_END };

	/* A system call has no target here, and a call of the next instruction only reads rip. */
	if (!branch->to || branch->to == call.return_to)
		return 0;
	if (thread->calls.count == MAX_OPEN_CALLS) {
		thread->calls.count /= 2;
		memcpy(thread->calls.items, thread->calls.items + thread->calls.count,
		       thread->calls.count * sizeof(call));
	}
	return vector__push(&thread->calls, call);
}

/* After a longjmp the call may be further down. If there is none, its start was not traced. */
static void return_to(struct thread_history *thread, uint64_t address)
{
	for (size_t i = thread->calls.count; i--;) {
		if (thread->calls.items[i].return_to == address) {
			thread->calls.count = i;
			return;
		}
	}
}

int history__add_branch(struct history *history, const struct thread *of,
			const struct branch *branch)
{
	struct thread_history *thread = history__of(history, of);
	size_t ring_size = history->itrace->last_branches;

	if (!thread)
		return -ENOMEM;
	if (branch->traits & (TRAIT_AFTER_GAP | TRAIT_AFTER_NO_CODE))
		thread->calls.count = thread->branch_count = 0;
	if (ring_size)
		thread->ring[thread->branch_count++ % ring_size] = (struct perf_branch_entry){
			.from = branch->from,
			.to = branch->to,
			.in_tx = !!(branch->flags & BRANCH_IN_TX),
			.abort = !!(branch->flags & BRANCH_TX_ABORT),
		};
	if (branch->flags & BRANCH_CALL)
		return open_call(thread, branch);
	if (branch->flags & (BRANCH_RETURN | BRANCH_TRACE_BEGIN))
		return_to(thread, branch->to);
	while (branch->flags & BRANCH_TRACE_BEGIN && thread->calls.count &&
	       vector__last(&thread->calls)->left_trace)
		thread->calls.count--;
	return 0;
}

bool history__skips_sample(struct history *history)
{
	if (history->skipped == history->itrace->skip)
		return false;
	history->skipped++;
	return true;
}

static void history__add_last_branches(struct history *history, const struct thread_history *thread)
{
	size_t ring_size = history->itrace->last_branches;
	size_t count = min(thread->branch_count, ring_size);

	for (size_t i = 0; i < count; i++)
		history->branches[i] = thread->ring[(thread->branch_count - 1 - i) % ring_size];
	history->fields.branch_stack = history->branches;
	history->fields.branch_stack_size = count;
}

static void history__add_chain(struct history *history, const struct thread_history *thread,
			       uint64_t ip)
{
	size_t frames = min(thread->calls.count + 1, history->itrace->chain_size), size = 0;
	uint64_t last_context = 0;

	for (size_t i = 0; i < frames; i++) {
		uint64_t address = i ? thread->calls.items[thread->calls.count - i].return_to : ip;
		uint64_t context = is_kernel_address(address) ? PERF_CONTEXT_KERNEL :
								PERF_CONTEXT_USER;

		if (context != last_context)
			history->addresses[size++] = last_context = context;
		history->addresses[size++] = address;
	}
	history->fields.callchain = history->addresses;
	history->fields.callchain_size = size;
}

int history__complete_sample(struct history *history, struct sample *sample)
{
	uint64_t wanted = sample->event->attr.sample_type;
	const struct thread_history *thread;

	if (!(wanted & (PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_CALLCHAIN)))
		return 0;
	thread = history__of(history, sample->thread);
	if (!thread)
		return -ENOMEM;
	history->fields = *sample->fields;
	sample->fields = &history->fields;
	if (wanted & PERF_SAMPLE_BRANCH_STACK)
		history__add_last_branches(history, thread);
	if (!(wanted & PERF_SAMPLE_CALLCHAIN))
		return 0;
	history__add_chain(history, thread, sample->ip);
	return call_chain__resolve(&history->chain, sample);
}

size_t history__depth(const struct history *history, const struct thread *of)
{
	const struct thread_history *thread = hash__find(&history->threads, of->tid, 0);

	return thread ? thread->calls.count : 0;
}
