// SPDX-License-Identifier: GPL-2.0-or-later
#include "crash/history.h"

#include <assert.h>

static void add_branch(struct crash_history *history, const struct sample *sample)
{
	struct last_branch *last = &history->ring[(history->entry_count - 1) % history->ring_size];

	history->branch_count++;
	if (history->entry_count && last->from == sample->ip && last->to == sample->to_ip &&
	    last->flags == sample->flags) {
		last->repeats++;
		return;
	}
	history->ring[history->entry_count++ % history->ring_size] = (struct last_branch){
		sample->ip, sample->to_ip, sample->at, sample->to, sample->flags, .repeats = 1
	};
}

static int on_sample(struct session_sink *sink, const struct sample *sample)
{
	struct crash_history *history = container_of(sink, struct crash_history, sink);
	bool is_trace_boundary = !sample->ip || (sample->flags & BRANCH_ASYNC && !sample->to_ip);

	if (sample->thread->tid != history->tid || !(sample->flags & BRANCH))
		return 0;
	/* The thread went on, so the calls that have ended so far were not open at the crash. */
	history->stack.count = 0;
	if (is_trace_boundary || sample->flags == (BRANCH | BRANCH_TRACE_END))
		return 0;
	add_branch(history, sample);
	return 0;
}

/* When a trace ends, its open calls are delivered from the innermost to the outermost. */
static int on_call(struct session_sink *sink, const struct call *call)
{
	struct crash_history *history = container_of(sink, struct crash_history, sink);
	uint64_t next_id = history->stack.count ? vector__last(&history->stack)->parent_id :
						  call->id;

	/* The calls that follow the outermost one belong to suspended coroutines. */
	if (call->thread->tid != history->tid || !next_id)
		return 0;
	if (next_id != call->id)
		history->stack.count = 0;
	return call->flags & CALL_NO_RETURN ? vector__push(&history->stack, *call) : 0;
}

int crash_history__collect(struct crash_history *history, struct session *session, int32_t tid,
			   size_t ring_size)
{
	assert(ring_size);
	*history = (struct crash_history){ .sink = { .sample = on_sample, .call = on_call },
					   .tid = tid,
					   .ring = calloc(ring_size, sizeof(*history->ring)),
					   .ring_size = ring_size };
	return history->ring ? session__deliver(session, &history->sink) : -ENOMEM;
}

void crash_history__free(struct crash_history *history)
{
	free(history->ring);
	vector__free(&history->stack);
}
