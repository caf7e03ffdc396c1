// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the items of a branch trace into samples, calls and errors. */

#include <string.h>

#include "session/state.h"

#define CALLS_FILTER (BRANCH_CALL | BRANCH_ASYNC | BRANCH_TRACE_END)
#define RETURNS_FILTER (BRANCH_RETURN | BRANCH_TRACE_BEGIN)

static const struct sample_fields no_fields;

static struct traced_thread *find_traced(const struct session *session, const struct thread *thread)
{
	bool known = thread->machine == session->host && thread->index < session->threads.count;

	return known ? &session->threads.items[thread->index] : NULL;
}

/* NULL when out of memory. */
static struct traced_thread *start_tracing(struct session *session, struct thread *thread)
{
	struct traced_thread *traced, *leader;

	while (session->threads.count <= thread->index)
		if (vector__push(&session->threads, (struct traced_thread){ 0 }))
			return NULL;
	traced = &session->threads.items[thread->index];
	if (traced->calls || !session->options.calls)
		return traced;
	leader = find_traced(session, thread->leader);
	traced->calls = call_stack__new(&session->calls, thread, leader ? leader->calls : NULL);
	return traced->calls ? traced : NULL;
}

static int deliver(struct session *session, struct sample *sample, const struct branch *branch)
{
	sample->id = ++session->sample_id;
	sample->time = branch->time;
	sample->flags = branch->flags;
	sample->ip = branch->from;
	sample->at = branch->source;
	sample->cpumode = is_kernel_address(branch->from ?: branch->to) ? PERF_RECORD_MISC_KERNEL :
									  PERF_RECORD_MISC_USER;
	if (unlikely(session->held.awaited))
		return held_samples__add(&session->held, session->sink, sample);
	return session->sink->sample ? session->sink->sample(session->sink, sample) : 0;
}

/* An item other than a branch; @common has what all the stream's samples share. */
static int deliver_event(struct session *session, const struct sample *common,
			 const struct trace_item *item, enum made_event kind,
			 const struct sample_fields *fields)
{
	const struct traced_thread *traced = find_traced(session, common->thread);
	struct sample sample = {
		.event = session->format.by_kind[kind],
		.thread = common->thread,
		.cpu = common->cpu,
		.period = kind == EVENT_INSTRUCTIONS ? item->raw.payload : 1,
		.path = traced->calls ? call_stack__path(traced->calls) : NULL,
		.fields = fields,
	};

	if (item->kind == ITEM_BRANCH) {
		sample.to_ip = item->branch.to;
		sample.to = item->branch.target;
	}
	return sample.event ? deliver(session, &sample, &item->branch) : 0;
}

static bool is_wanted(const struct itrace_options *itrace, uint16_t flags)
{
	if (likely(!itrace->calls && !itrace->returns))
		return itrace->branches;
	return (itrace->calls && (flags & CALLS_FILTER)) ||
	       (itrace->returns && (flags & RETURNS_FILTER));
}

static int deliver_branch(struct session *session, struct traced_thread *traced,
			  struct sample *sample, const struct branch *branch)
{
	bool wanted = is_wanted(&session->options.itrace, branch->flags);

	if (likely(traced->calls)) {
		int result = call_stack__branch(traced->calls, branch, session->sample_id + wanted,
						&sample->path);

		if (unlikely(result < 0))
			return result;
		if (unlikely(result == CALL_STACK_READS_AHEAD) && !session->held.awaited)
			session->held.awaited = traced->calls;
	}
	traced->insns += branch->insns;
	traced->cycles += branch->cycles;
	traced->transaction_cycles += branch->cycles;
	if (!wanted)
		return 0;
	sample->to_ip = branch->to;
	sample->to = branch->target;
	sample->insns = traced->insns;
	sample->cycles = traced->cycles;
	traced->insns = traced->cycles = 0;
	return deliver(session, sample, branch);
}

/* It is a transaction sample and a branch; one of them carries the transaction flags. */
static int deliver_abort(struct session *session, struct traced_thread *traced,
			 const struct sample *common, const struct trace_item *item)
{
	struct sample_fields fields = { .transaction = PERF_TXN_TRANSACTION,
					.weight = traced->transaction_cycles +
						  item->branch.cycles };
	bool as_branch = is_wanted(&session->options.itrace, item->branch.flags);
	struct sample sample = *common;

	sample.fields = &fields;
	return deliver_event(session, common, item, EVENT_TRANSACTIONS, as_branch ? &no_fields : &fields) ?:
		       deliver_branch(session, traced, &sample, &item->branch);
}

static int deliver_fault(struct session *session, const struct sample *common,
			 const struct trace_item *item)
{
	static const char *const words[][2] = {
		[FAULT_BAD_PACKET] = { "bad-packet", "Bad packet" },
		[FAULT_NO_CODE] = { "no-code", "Failed to get instruction" },
		[FAULT_MISMATCH] = { "mismatch", "Trace doesn't match instruction" },
		[FAULT_OVERFLOW] = { "overflow", "Overflow packet" },
		[FAULT_LOST_DATA] = { "lost-data", "Lost trace data" },
		[FAULT_ENDLESS_LOOP] = { "endless-loop", "Never-ending loop" },
	};

	return losses__deliver(session, LOSS_GAPS, 1,
			       (struct trace_error){ .kind = words[item->code][0],
						     .message = words[item->code][1],
						     .code = item->code,
						     .thread = common->thread,
						     .ip = item->branch.from,
						     .time = item->branch.time,
						     .cpu = common->cpu });
}

static int deliver_other(struct session *session, struct traced_thread *traced,
			 const struct sample *common, const struct trace_item *item)
{
	struct sample_fields synth = {
		.raw = &item->raw,
		.raw_size = item->code == SYNTH_EXSTOP ? sizeof(item->raw.flags) :
							 sizeof(item->raw),
	};

	switch (item->kind) {
	case ITEM_BRANCH:
		return deliver_abort(session, traced, common, item);
	case ITEM_INSTRUCTION:
		return deliver_event(session, common, item, EVENT_INSTRUCTIONS, &no_fields);
	case ITEM_TRANSACTION:
		traced->transaction_cycles = 0;
		if (traced->calls)
			call_stack__transaction(traced->calls, item->branch.flags & BRANCH_IN_TX);
		return deliver_event(session, common, item, EVENT_TRANSACTIONS, &no_fields);
	case ITEM_SYNTH:
		return deliver_event(session, common, item, EVENT_SYNTH + item->code, &synth);
	default:
		return deliver_fault(session, common, item);
	}
}

static int deliver_items(struct stream_sink *sink, const struct trace_stream *stream,
			 struct trace_item *items, size_t count)
{
	struct session *session = container_of(sink, struct session, stream_sink);
	struct traced_thread *traced = start_tracing(session, stream->thread);
	struct sample sample = { .event = session->format.by_kind[EVENT_BRANCHES],
				 .thread = stream->thread,
				 .cpu = stream->cpu,
				 .period = 1,
				 .fields = &no_fields };
	int result = traced ? 0 : -ENOMEM;

	for (struct trace_item *item = items; !result && item < items + count; item++) {
		/* Such times were only good for merging. */
		if (!session->format.has_time)
			item->branch.time = 0;
		if (likely(item->kind == ITEM_BRANCH && !(item->branch.flags & BRANCH_TX_ABORT)))
			result = deliver_branch(session, traced, &sample, &item->branch);
		else
			result = deliver_other(session, traced, &sample, item);
	}
	session__report_progress(session);
	return result;
}

static struct thread *thread_of_stream(struct stream_sink *sink, const struct trace_stream *stream)
{
	struct session *session = container_of(sink, struct session, stream_sink);
	struct thread *running = NULL;
	int32_t tid = stream->tid;

	if (stream->cpu != NO_CPU && (session->format.follows_switches || tid == NO_PID))
		running = hash__find(&session->running, stream->cpu, 0);
	return machine__thread(session->host, NO_PID, running ? running->tid : tid);
}

static int deliver_call(struct call_context *context, const struct call *call)
{
	struct session_sink *sink = container_of(context, struct session, calls)->sink;

	return sink->call ? sink->call(sink, call) : 0;
}

static void place_branch(struct call_context *context, const struct branch *branch, uint64_t sample,
			 const struct call_path *path)
{
	held_samples__place(&container_of(context, struct session, calls)->held, sample,
			    branch->from, path);
}

static int deliver_doubt(struct call_context *context, enum call_doubt doubt, struct thread *thread,
			 const struct branch *branch)
{
	static const char *const words[][2] = {
		[DOUBT_WHICH_FRAME] = { "ambiguous-stack",
					"Several frames or coroutines fit this jump; the likeliest was taken" },
		[DOUBT_NO_FRAME] = { "unmatched-return", "No open call fits this return or jump" },
		[DOUBT_TOO_DEEP] = { "too-deep", "The call stack passed the limit of depth" },
	};

	return losses__deliver(container_of(context, struct session, calls), LOSS_UNDECIDED, 1,
			       (struct trace_error){ .kind = words[doubt][0],
						     .message = words[doubt][1],
						     .thread = thread,
						     .ip = branch->to,
						     .time = branch->time,
						     .cpu = NO_CPU });
}

void traced_samples__connect(struct session *session)
{
	session->stream_sink = (struct stream_sink){ thread_of_stream, deliver_items };
	session->streams.sink = &session->stream_sink;
	session->calls.call = deliver_call;
	session->calls.doubt = deliver_doubt;
	session->calls.place = place_branch;
}

int traced_samples__fork(struct session *session, struct thread *parent, struct thread *child)
{
	const struct traced_thread *traced = find_traced(session, parent);
	struct call_stack *parent_calls = traced ? traced->calls : NULL;

	if (!parent_calls)
		return 0;
	traced = start_tracing(session, child);
	return traced ? call_stack__inherit(traced->calls, parent_calls) : -ENOMEM;
}

static int end_calls(struct traced_thread *traced)
{
	int result = traced->calls ? call_stack__end(traced->calls) : 0;

	call_stack__delete(traced->calls);
	traced->calls = NULL;
	return result;
}

int traced_samples__end_thread(struct session *session, const struct thread *thread)
{
	struct traced_thread *traced = find_traced(session, thread);

	/* A trace that caught up with its thread's end may have left samples waiting for the stack. */
	return (traced ? end_calls(traced) : 0) ?:
		       held_samples__release(&session->held, session->sink);
}

int traced_samples__end(struct session *session)
{
	int result = 0;

	vector__for_each(traced, &session->threads)
		result = result ?: end_calls(traced);
	return result ?: held_samples__release(&session->held, session->sink);
}
