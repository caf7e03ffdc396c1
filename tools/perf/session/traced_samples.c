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
	bool batches; /* edges may go to the output's batch */
	struct sample sample; /* reused for each branch; its thread and cpu never change */
};

/* Past this many edges, they are forgotten at the next chance. */
#define MANY_EDGES (1 << 18)

static const struct sample_fields no_fields;

/* Fills in what every kind of item has. */
static int deliver_sample(struct traced_samples *traced, struct sample *sample,
			  const struct branch *branch)
{
	uint64_t ip = branch->from ?: branch->to;
	int err = output__send_batch(traced->output);

	if (err)
		return err;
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

static void add_step(struct output *output, uint32_t edge, const struct branch *branch,
		     const struct call_path *path)
{
	struct step_batch *batch = &output->batch.steps;

	step_batch__set_time(batch, batch->count, branch->time, branch->cycles);
	batch->steps[batch->count++] = (struct step){ edge, path ? path->id : 0 };
	output->sample_id++;
}

/* @edge is the branch's number, or 0 if it is an item. */
static int deliver_branch(struct delivery *delivery, const struct branch *branch, uint32_t edge)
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
	counts->transaction_cycles += branch->cycles;
	if (edge && delivery->batches && !thread_stacks__is_holding(traced->stacks)) {
		add_step(traced->output, edge, branch, sample->path);
		if (delivery->calls)
			call_stack__mark_step(delivery->calls, &traced->output->batch.steps);
		return 0;
	}
	counts->insns += branch->insns;
	counts->cycles += branch->cycles;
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
	err = deliver_branch(delivery, &item->branch, 0);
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

	if (item->number != FAULT_NO_CODE &&
	    trace_gaps__open(delivery->traced->gaps, delivery->sample.cpu))
		return -ENOMEM;
	return losses__report(delivery->traced->losses, LOSS_GAPS, 1,
			      (struct trace_error){ .kind = words[item->number].kind,
						    .message = words[item->number].message,
						    .code = item->number,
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
		.raw_size = item->number == SYNTH_EXSTOP ? sizeof(item->raw.flags) :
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
		return deliver_event(delivery, item, EVENT_SYNTH + item->number, &synth);
	default:
		return deliver_fault(delivery, item);
	}
}

static int start_delivery(struct delivery *delivery, struct traced_samples *traced,
			  const struct trace_stream *stream)
{
	const struct itrace_options *itrace = traced->itrace;
	struct thread *thread = stream->thread;
	int err;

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
	delivery->batches = traced->output->sink->branches && !traced->history &&
			    itrace->branches && !itrace->calls && !itrace->returns;
	traced->output->batch.edge_count = traced->streams.edge_count;
	err = edge_counts__reserve(&traced->counts, traced->streams.edge_count);
	if (!err && delivery->batches)
		err = output__start_batch(traced->output, &delivery->sample);
	if (err || !traced->follows_calls)
		return err;
	delivery->calls = thread_stacks__get(traced->stacks, thread);
	return delivery->calls ? 0 : -ENOMEM;
}

static int deliver_item(struct delivery *delivery, const struct trace_item *item)
{
	struct traced_samples *traced = delivery->traced;

	if (traced->follows_calls &&
	    executed__add(&traced->counts.executed, &item->code, &item->branch, 1))
		return -ENOMEM;
	if (item->kind == ITEM_BRANCH && !(item->branch.flags & BRANCH_TX_ABORT))
		return deliver_branch(delivery, &item->branch, 0);
	return deliver_other(delivery, item);
}

/* Delivers the next item or edge by itself. */
static int deliver_token(struct delivery *delivery, struct trace_span *span)
{
	struct traced_samples *traced = delivery->traced;
	struct token_cursor *cursor = &span->tokens;
	uint32_t token = *cursor->next++, cycles = 0;
	const struct edge *edge;
	struct branch branch;

	if (token == TOKEN_ITEM)
		return deliver_item(delivery, span->item++);
	if (token == TOKEN_TICK) {
		cursor->time = cursor->tick->time;
		cycles = cursor->tick++->cycles;
		token = *cursor->next++;
	}
	edge = edge_table__edge(streams__edges(&traced->streams), token);
	edge_counts__add(&traced->counts, token, edge);
	branch = edge->branch;
	branch.time = cursor->time;
	branch.cycles = cycles;
	return deliver_branch(delivery, &branch, token);
}

/* Adds edges to the batch for as long as the call stack has rules for them. */
static void deliver_steps(struct delivery *delivery, struct token_cursor *cursor)
{
	struct traced_samples *traced = delivery->traced;
	struct output *output = traced->output;
	struct step_batch *batch = &output->batch.steps;
	struct known_calls *known = &traced->counts.known;
	const struct tick *tick = cursor->tick;
	uint64_t first_id = output->sample_id + 1 - batch->count;
	const uint32_t *before;

	/* Going on until nothing moves keeps the segments the same wherever a span ends. */
	do {
		before = cursor->next;
		call_stack__steps(delivery->calls, traced->counts.rules,
				  known_calls__are_useful(known, first_id) ? known : NULL, cursor,
				  batch, first_id);
	} while (cursor->next != before && cursor->next < cursor->end &&
		 step_batch__room(batch, first_id));
	output->sample_id = first_id + batch->count - 1;
	for (; tick < cursor->tick; tick++)
		delivery->counts->transaction_cycles += tick->cycles;
}

/* Without timestamps, the times only served to merge the streams. */
static void erase_times(struct trace_span *span)
{
	for (struct tick *tick = span->tokens.tick; tick < span->tick_end; tick++)
		tick->time = 0;
	for (struct trace_item *item = span->item; item < span->item_end; item++)
		item->branch.time = 0;
}

static int deliver_span(struct stream_sink *sink, const struct trace_stream *stream,
			struct trace_span *span)
{
	struct traced_samples *traced = container_of(sink, struct traced_samples, stream_sink);
	const struct step_batch *batch = &traced->output->batch.steps;
	struct token_cursor *cursor = &span->tokens;
	struct delivery delivery;
	int err = start_delivery(&delivery, traced, stream);

	if (!traced->format->has_time)
		erase_times(span);
	while (!err && cursor->next < cursor->end) {
		if (delivery.batches && delivery.calls &&
		    !thread_stacks__is_holding(traced->stacks))
			deliver_steps(&delivery, cursor);
		if (!step_batch__room(batch, traced->output->sample_id + 1 - batch->count))
			err = output__send_batch(traced->output);
		else if (cursor->next < cursor->end)
			err = deliver_token(&delivery, span);
	}
	traced->output->trace_bytes_done = traced->streams.bytes_done;
	output__progress(traced->output);
	return err;
}

static int end_spans(struct stream_sink *sink)
{
	return output__end_batch(container_of(sink, struct traced_samples, stream_sink)->output);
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
			 unsigned int jobs)
{
	traced->stream_sink = (struct stream_sink){ thread_of_stream, deliver_span, end_spans };
	traced->streams.sink = &traced->stream_sink;
	traced->output->batch.edges = streams__edges(&traced->streams);
	return streams__init(&traced->streams, recording, traced->format, jobs);
}

void traced_samples__free(struct traced_samples *traced)
{
	streams__free(&traced->streams);
	edge_counts__free(&traced->counts);
	vector__free(&traced->threads);
}

int traced_samples__stop_decoding(struct traced_samples *traced)
{
	struct edge_table *edges = streams__edges(&traced->streams);
	int err;

	streams__stop_decoding(&traced->streams);
	if (traced->counts.taken < MANY_EDGES || !streams__hold_no_edges(&traced->streams))
		return 0;
	err = edge_counts__collect(&traced->counts, edges, &traced->stacks->context.tree);
	edge_table__clear(edges);
	return err;
}

int traced_samples__end(struct traced_samples *traced)
{
	int err = streams__deliver_until(&traced->streams, END_OF_TIME, END_OF_TIME);

	if (err)
		return err;
	err = edge_counts__collect(&traced->counts, streams__edges(&traced->streams),
				   &traced->stacks->context.tree);
	executed__sort(&traced->counts.executed);
	return err;
}
