// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/traced_samples.h"

/* The branches that --itrace=c and --itrace=r keep, as in perf. */
#define CALLS_FILTER (BRANCH_CALL | BRANCH_ASYNC | BRANCH_TRACE_END)
#define RETURNS_FILTER (BRANCH_RETURN | BRANCH_TRACE_BEGIN)

/* What consecutive items of one stream have in common. */
struct delivery {
	struct traced_samples *traced;
	struct traced_thread *counts;
	struct call_stack *calls; /* NULL unless the session follows calls */
	struct sample sample; /* reused for each branch; its thread and cpu never change */
};

static const struct sample_fields no_fields;

/* Fills in what every kind of item has. */
static int deliver_sample(struct traced_samples *traced, struct sample *sample,
			  const struct branch *branch)
{
	uint64_t ip = branch->from ?: branch->to;

	if (unlikely(traced->history) && history__skips_sample(traced->history))
		return 0;
	sample->id = ++traced->output->sample_id;
	sample->time = branch->time;
	sample->flags = branch->flags;
	sample->ip = branch->from;
	sample->at = branch->source;
	sample->cpumode = is_kernel_address(ip) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	if (unlikely(traced->history) && history__complete_sample(traced->history, sample))
		return -ENOMEM;
	return thread_stacks__sample(traced->stacks, sample);
}

/* A sample of any event but "branches". */
static int deliver_event(struct delivery *delivery, const struct trace_item *item,
			 enum trace_event kind, const struct sample_fields *fields)
{
	struct sample sample = {
		.event = delivery->traced->format->by_kind[kind],
		.thread = delivery->sample.thread,
		.cpu = delivery->sample.cpu,
		.period = kind == EVENT_INSTRUCTIONS ? item->raw.payload : 1,
		.path = delivery->calls ? call_stack__path(delivery->calls) : NULL,
		.fields = fields,
	};

	if (item->kind == ITEM_BRANCH) {
		sample.to_ip = item->branch.to;
		sample.to = item->branch.target;
	}
	return sample.event ? deliver_sample(delivery->traced, &sample, &item->branch) : 0;
}

static bool is_wanted(const struct itrace_options *itrace, uint16_t flags)
{
	if (likely(!itrace->calls && !itrace->returns))
		return itrace->branches;
	return (itrace->calls && (flags & CALLS_FILTER)) ||
	       (itrace->returns && (flags & RETURNS_FILTER));
}

static int deliver_branch(struct delivery *delivery, const struct branch *branch)
{
	struct traced_samples *traced = delivery->traced;
	struct traced_thread *counts = delivery->counts;
	struct sample *sample = &delivery->sample;
	bool wanted = is_wanted(traced->itrace, branch->flags);

	if (unlikely(branch->flags & BRANCH_TRACE_BEGIN))
		trace_gaps__close(traced->gaps, sample->cpu);
	if (likely(delivery->calls)) {
		/* A branch that gives no sample has the id of the sample before it. */
		int err = thread_stacks__branch(traced->stacks, delivery->calls, branch,
						traced->output->sample_id + wanted, &sample->path);

		if (unlikely(err))
			return err;
	}
	if (unlikely(traced->history) &&
	    history__add_branch(traced->history, sample->thread, branch))
		return -ENOMEM;
	counts->insns += branch->insns;
	counts->cycles += branch->cycles;
	counts->transaction_cycles += branch->cycles;
	if (!wanted)
		return 0;
	sample->to_ip = branch->to;
	sample->to = branch->target;
	sample->insns = counts->insns;
	sample->cycles = counts->cycles;
	counts->insns = counts->cycles = 0;
	return deliver_sample(traced, sample, branch);
}

/* An abort gives a transaction sample and a branch. Only one carries the transaction flags. */
static int deliver_abort(struct delivery *delivery, const struct trace_item *item)
{
	struct sample_fields fields = {
		.transaction = PERF_TXN_TRANSACTION,
		.weight = delivery->counts->transaction_cycles + item->branch.cycles,
	};
	bool as_branch = is_wanted(delivery->traced->itrace, item->branch.flags);
	int err = deliver_event(delivery, item, EVENT_TRANSACTIONS,
				as_branch ? &no_fields : &fields);

	if (err)
		return err;
	delivery->sample.fields = &fields;
	err = deliver_branch(delivery, &item->branch);
	delivery->sample.fields = &no_fields;
	return err;
}

static int deliver_fault(struct delivery *delivery, const struct trace_item *item)
{
	static const struct {
		const char *kind, *message;
	} words[] = {
		[FAULT_BAD_PACKET] = { "bad-packet", "Bad packet" },
		[FAULT_NO_CODE] = { "no-code", "Failed to get instruction" },
		[FAULT_MISMATCH] = { "mismatch", "Trace doesn't match instruction" },
		[FAULT_OVERFLOW] = { "overflow", "Overflow packet" },
		[FAULT_LOST_DATA] = { "lost-data", "Lost trace data" },
		[FAULT_ENDLESS_LOOP] = { "endless-loop", "Never-ending loop" },
	};

	if (item->code != FAULT_NO_CODE &&
	    trace_gaps__open(delivery->traced->gaps, delivery->sample.cpu))
		return -ENOMEM;
	return losses__report(delivery->traced->losses, LOSS_GAPS, 1,
			      (struct trace_error){ .kind = words[item->code].kind,
						    .message = words[item->code].message,
						    .code = item->code,
						    .thread = delivery->sample.thread,
						    .ip = item->branch.from,
						    .time = item->branch.time,
						    .cpu = delivery->sample.cpu });
}

/* Any item but an ordinary branch. */
static int deliver_other(struct delivery *delivery, const struct trace_item *item)
{
	struct sample_fields synth = {
		.raw = &item->raw,
		.raw_size = item->code == SYNTH_EXSTOP ? sizeof(item->raw.flags) :
							 sizeof(item->raw),
	};

	switch (item->kind) {
	case ITEM_BRANCH:
		return deliver_abort(delivery, item);
	case ITEM_INSTRUCTION:
		return deliver_event(delivery, item, EVENT_INSTRUCTIONS, &no_fields);
	case ITEM_TRANSACTION:
		delivery->counts->transaction_cycles = 0;
		if (delivery->calls &&
		    call_stack__transaction(delivery->calls, item->branch.flags & BRANCH_IN_TX))
			return -ENOMEM;
		return deliver_event(delivery, item, EVENT_TRANSACTIONS, &no_fields);
	case ITEM_SYNTH:
		return deliver_event(delivery, item, EVENT_SYNTH + item->code, &synth);
	default:
		return deliver_fault(delivery, item);
	}
}

static int start_delivery(struct delivery *delivery, struct traced_samples *traced,
			  const struct trace_stream *stream)
{
	struct thread *thread = stream->thread;

	while (traced->threads.count <= thread->index)
		if (vector__push(&traced->threads, (struct traced_thread){ 0 }))
			return -ENOMEM;
	*delivery = (struct delivery){
		.traced = traced,
		.counts = &traced->threads.items[thread->index],
		.sample = { .event = traced->format->by_kind[EVENT_BRANCHES],
			    .thread = thread,
			    .cpu = stream->cpu,
			    .period = 1,
			    .fields = &no_fields },
	};
	if (!traced->follows_calls)
		return 0;
	delivery->calls = thread_stacks__get(traced->stacks, thread);
	return delivery->calls ? 0 : -ENOMEM;
}

static int deliver_items(struct stream_sink *sink, const struct trace_stream *stream,
			 struct trace_item *items, size_t count)
{
	struct traced_samples *traced = container_of(sink, struct traced_samples, stream_sink);
	bool has_time = traced->format->has_time;
	struct delivery delivery;
	int err = start_delivery(&delivery, traced, stream);

	for (struct trace_item *item = items; !err && item < items + count; item++) {
		/* Without timestamps, an item's time only served to merge the streams. */
		if (!has_time)
			item->branch.time = 0;
		if (likely(item->kind == ITEM_BRANCH && !(item->branch.flags & BRANCH_TX_ABORT)))
			err = deliver_branch(&delivery, &item->branch);
		else
			err = deliver_other(&delivery, item);
	}
	traced->output->trace_bytes_done = traced->streams.bytes_done;
	output__progress(traced->output);
	return err;
}

static struct thread *thread_of_stream(struct stream_sink *sink, const struct trace_stream *stream)
{
	struct traced_samples *traced = container_of(sink, struct traced_samples, stream_sink);
	const struct thread *on_cpu = NULL;

	if (stream->cpu != NO_CPU && (traced->format->follows_switches || stream->tid == NO_PID))
		on_cpu = machines__thread_on_cpu(traced->machines, stream->cpu);
	return machine__thread(traced->machines->host, NO_PID, on_cpu ? on_cpu->tid : stream->tid);
}

int traced_samples__init(struct traced_samples *traced, const struct recording *recording,
			 unsigned int jobs, struct error *error)
{
	int err = streams__init(&traced->streams, recording, traced->format, jobs, error);

	traced->stream_sink = (struct stream_sink){ thread_of_stream, deliver_items };
	traced->streams.sink = &traced->stream_sink;
	return err;
}

void traced_samples__free(struct traced_samples *traced)
{
	streams__free(&traced->streams);
	vector__free(&traced->threads);
}
