// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/crash_trace.h"

#include <string.h>

static int on_sample(struct session_sink *sink, const struct sample *sample)
{
	struct crash_trace *trace = container_of(sink, struct crash_trace, sink);
	bool only_marks_tracing = !sample->ip || (sample->flags & BRANCH_ASYNC && !sample->to_ip);

	if (sample->thread->tid != trace->tid || !(sample->flags & BRANCH))
		return 0;
	/* The calls that end after the thread's last branch are the ones that were open. */
	trace->stack.count = 0;
	if (only_marks_tracing || sample->flags == (BRANCH | BRANCH_TRACE_END))
		return 0;
	trace->ring[trace->branch_count++ % trace->ring_size] = (struct last_branch){
		sample->ip, sample->to_ip, sample->at, sample->to, sample->flags
	};
	return 0;
}

static int on_call(struct session_sink *sink, const struct call *call)
{
	struct crash_trace *trace = container_of(sink, struct crash_trace, sink);
	uint64_t next_id = trace->stack.count ? vector__last(&trace->stack)->parent_id : call->id;

	/* After the outermost come the parked coroutines. */
	if (call->thread->tid != trace->tid || !next_id)
		return 0;
	if (next_id != call->id)
		trace->stack.count = 0;
	return call->flags & CALL_NO_RETURN ? vector__push(&trace->stack, *call) : 0;
}

int crash_trace__collect(struct crash_trace *trace, struct session *session, int32_t tid,
			 size_t ring_size)
{
	*trace = (struct crash_trace){ .sink = { .sample = on_sample, .call = on_call },
				       .tid = tid,
				       .ring = calloc(ring_size, sizeof(*trace->ring)),
				       .ring_size = ring_size };
	return trace->ring ? session__run(session, &trace->sink) : -ENOMEM;
}

void crash_trace__free(struct crash_trace *trace)
{
	free(trace->ring);
	vector__free(&trace->stack);
}
