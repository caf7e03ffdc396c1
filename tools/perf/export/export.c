// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/export.h"

#include "export/exporter.h"

#define SWITCH_OUT 1
#define SWITCH_PREEMPTED 2

static struct exporter *exporter_of(struct session_sink *sink)
{
	return container_of(sink, struct exporter, session_sink);
}

/* The observer, or one with no functions if there is none or the export has failed. */
static const struct session_sink *live_observer(const struct exporter *exporter)
{
	static const struct session_sink nobody;

	return exporter->sink->observer && !exporter->err ? exporter->sink->observer : &nobody;
}

/* Calls the observer's @function if it has one, and evaluates to 0 or -errno. */
#define OBSERVE(exporter, function, ...)                                                         \
	(live_observer(exporter)->function ?                                                     \
		 (exporter)->sink->observer->function((exporter)->sink->observer, __VA_ARGS__) : \
		 (exporter)->err)

/* Field by field: a compound literal would be built on the stack and copied. */
static void fill_sample_row(struct sample_row *row, const struct sample *sample,
			    const struct sample_origin *origin, struct symbol_ids at,
			    struct symbol_ids to, int64_t path_id)
{
	const struct sample_fields *fields = sample->fields;
	uint32_t flags = sample->flags;

	row->id = sample->id;
	row->evsel_id = origin->evsel_id;
	row->machine_id = origin->machine_id;
	row->thread_id = origin->thread_id;
	row->comm_id = origin->comm_id;
	row->dso_id = at.dso_id;
	row->symbol_id = at.symbol_id;
	row->sym_offset = sample->at.offset;
	row->ip = sample->ip;
	row->time = sample->time;
	row->cpu = sample->cpu;
	row->to_dso_id = to.dso_id;
	row->to_symbol_id = to.symbol_id;
	row->to_sym_offset = sample->to.offset;
	row->to_ip = sample->to_ip;
	row->period = sample->period;
	row->weight = fields->weight;
	row->transaction = fields->transaction;
	row->data_src = fields->data_src | origin->data_src;
	row->branch_type = flags & BRANCH_TYPE_MASK;
	row->in_tx = !!(flags & BRANCH_IN_TX);
	row->call_path_id = path_id;
	row->insn_count = sample->insns;
	row->cyc_count = sample->cycles;
	row->flags = flags;
	row->event_id = fields->id;
	row->stream_id = fields->stream_id;
	row->ins_lat = fields->ins_lat;
}

static void send_sample(struct exporter *exporter, const struct sample *sample)
{
	const struct sample_origin *origin = &exporter->origin;
	const struct sample_fields *fields = sample->fields;
	struct symbol_ids at, to;
	int64_t path_id = 0;

	entities__use_origin(exporter, sample->event, sample->thread);
	at = entities__symbol_and_dso(exporter, sample->at.symbol);
	if (exporter->with_chains && (!origin->is_recorded || sample->chain_size))
		path_id = entities__path(exporter, sample->path);
	to = entities__symbol_and_dso(exporter, sample->to.symbol);

	fill_sample_row(rows__next(exporter, BATCH_SAMPLES), sample, origin, at, to, path_id);
	rows__commit(exporter, BATCH_SAMPLES);
	if (unlikely(fields->raw || fields->transaction || fields->branch_stack_size))
		sample_details__send(exporter, sample);
}

static int on_sample(struct session_sink *sink, const struct sample *sample)
{
	struct exporter *exporter = exporter_of(sink);

	exporter->sample_count++;
	exporter->branch_count += sample->event == exporter->branch_event;
	if (unlikely(sample->event == exporter->tree->period_event))
		source_rows__add_sample(exporter, sample);
	if (likely(!exporter->filter.narrows) || filter__keeps_sample(exporter, sample))
		send_sample(exporter, sample);
	return OBSERVE(exporter, sample, sample);
}

static inline void send_call(struct exporter *exporter, const struct call *call)
{
	struct call_origin *origin = &exporter->call_origin;
	int64_t path_id;

	if (unlikely(exporter->filter.narrows) && !filter__keeps_call(exporter, call))
		return;
	if (unlikely(origin->thread != call->thread || origin->comm != call->comm)) {
		origin->thread = call->thread;
		origin->comm = call->comm;
		origin->ids = entities__thread_and_comm(exporter, call->thread, call->comm);
	}
	path_id = entities__path(exporter, call->path);
	*(struct call_row *)rows__next(exporter, BATCH_CALLS) = (struct call_row){
		.id = call->id,
		.thread_id = origin->ids.thread_id,
		.comm_id = origin->ids.comm_id,
		.call_path_id = path_id,
		.call_time = call->call_time,
		.return_time = call->return_time,
		.branch_count = call->branches,
		.call_id = call->call_sample,
		.return_id = call->return_sample,
		.parent_call_path_id = call->path->parent->id,
		.flags = call->flags,
		.parent_id = call->parent_id,
		.insn_count = call->insns,
		.cyc_count = call->cycles,
	};
	rows__commit(exporter, BATCH_CALLS);
}

static int on_call(struct session_sink *sink, const struct call *call)
{
	send_call(exporter_of(sink), call);
	return exporter_of(sink)->err;
}

static int on_branches(struct session_sink *sink, const struct branch_batch *batch)
{
	struct exporter *exporter = exporter_of(sink);

	exporter->sample_count += batch->steps.count;
	exporter->branch_count += batch->steps.count;
	branch_rows__send(exporter, batch);
	for (size_t i = 0; i < batch->steps.call_count; i++)
		send_call(exporter, &batch->steps.calls[i]);
	return exporter->err;
}

static int on_marker(struct session_sink *sink, const struct sample *sample,
		     const struct marker *marker)
{
	sample_details__send_marker(exporter_of(sink), sample, marker);
	return exporter_of(sink)->err;
}

static int on_remark(struct session_sink *sink, const struct remark *remark)
{
	remark_rows__send(exporter_of(sink), remark);
	return exporter_of(sink)->err;
}

static int on_syscall(struct session_sink *sink, const struct syscall *call)
{
	remark_rows__send_syscall(exporter_of(sink), call);
	return exporter_of(sink)->err;
}

static int on_last_stack(struct session_sink *sink, const struct last_stack *last)
{
	remark_rows__send_last_stack(exporter_of(sink), last);
	return exporter_of(sink)->err;
}

struct switched_thread {
	int64_t thread_id, comm_id;
	bool traced; /* it is named, and is not the idle thread */
};

/* A thread that no record has named is one that was not traced. */
static struct switched_thread describe_switched(struct exporter *exporter, struct thread *thread)
{
	struct thread_ids ids;

	if (!thread || (thread->tid && thread->comm->name[0] == ':'))
		return (struct switched_thread){ 0 };
	ids = entities__thread(exporter, thread);
	return (struct switched_thread){ ids.thread_id, ids.comm_id, thread->tid };
}

static int on_context_switch(struct session_sink *sink, const struct context_switch *event)
{
	struct exporter *exporter = exporter_of(sink);
	int64_t machine_id = entities__machine(exporter, event->thread->machine);
	struct switched_thread own = describe_switched(exporter, event->thread);
	struct switched_thread other = describe_switched(exporter, event->other);
	const struct switched_thread *out = event->out ? &own : &other,
				     *in = event->out ? &other : &own;
	int flags = 0;

	if (event->out)
		flags = event->preempted ? SWITCH_OUT | SWITCH_PREEMPTED : SWITCH_OUT;
	if (own.traced || other.traced) {
		int64_t id = NEXT_ID(exporter, TABLE_CONTEXT_SWITCHES);

		SEND_ROW(exporter, TABLE_CONTEXT_SWITCHES, INTEGER(id), INTEGER(machine_id),
			 INTEGER(event->time), INTEGER(event->cpu), INTEGER(out->thread_id),
			 INTEGER(out->comm_id), INTEGER(in->thread_id), INTEGER(in->comm_id),
			 INTEGER(flags));
	}
	return OBSERVE(exporter, context_switch, event);
}

static int on_error(struct session_sink *sink, const struct trace_error *error)
{
	struct exporter *exporter = exporter_of(sink);
	int64_t thread_id = entities__thread(exporter, error->thread).thread_id;
	int64_t id = NEXT_ID(exporter, TABLE_TRACE_ERRORS);

	SEND_ROW(exporter, TABLE_TRACE_ERRORS, INTEGER(id), INTEGER(thread_id),
		 INTEGER(error->sample_id), INTEGER(error->ip), TEXT(error->kind),
		 TEXT(error->message), INTEGER(error->time), INTEGER(error->cpu));
	return OBSERVE(exporter, error, error);
}

/* The rows wait for the end, so that threads and dsos are numbered as under perf. */
static int on_mmap(struct session_sink *sink, struct thread *thread, const struct record *record,
		   struct dso *dso)
{
	struct kept_mmap kept = { thread ? thread->leader : NULL,
				  dso,
				  record->mmap.start,
				  record->mmap.size,
				  record->mmap.offset,
				  record->time,
				  record->mmap.prot };

	return vector__push(&exporter_of(sink)->mmaps, kept);
}

static int on_record(struct session_sink *sink, const struct record *record)
{
	struct exporter *exporter = exporter_of(sink);

	/* The record may rename the thread, and so change its comm id. */
	exporter->origin.thread = NULL;
	return OBSERVE(exporter, record, record);
}

/* The totals will need the source line of every function that has a call path. */
static void load_lines_ahead(struct exporter *exporter)
{
	const struct call_tree *tree = exporter->tree;

	if (session__options(exporter->session)->jobs == 1)
		return;
	for (; exporter->paths_loaded < tree->paths.count; exporter->paths_loaded++) {
		const struct symbol *function = tree->paths.items[exporter->paths_loaded]->symbol;

		if (function && !function->unnamed)
			line_loader__add(&exporter->lines, function);
	}
}

static void on_progress(struct session_sink *sink, double done)
{
	struct session_sink *observer = exporter_of(sink)->sink->observer;

	load_lines_ahead(exporter_of(sink));
	if (observer && observer->progress)
		observer->progress(observer, done);
}

static const struct event *find_branch_event(const struct session *session)
{
	const struct event *first_made =
		session__event(session, recording__info(session__recording(session))->event_count);

	return first_made && first_made->attr.type == PERF_TYPE_HARDWARE &&
			       first_made->attr.config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS ?
		       first_made :
		       NULL;
}

int export__session(struct session *session, const struct export_filter *filter,
		    struct row_sink *sink)
{
	bool keeps_all = !filter->no_samples && !filter->no_calls &&
			 !export_filter__picks_rows(filter);
	bool takes_batches = !sink->unbatched && !(sink->observer && sink->observer->sample);
	struct exporter exporter = {
		.session_sink = { .sample = on_sample,
				  .marker = on_marker,
				  .branches = takes_batches ? on_branches : NULL,
				  .call = filter->no_calls ? NULL : on_call,
				  .takes_implied_calls = sink->branches && keeps_all,
				  .remark = on_remark,
				  .syscall = on_syscall,
				  .last_stack = on_last_stack,
				  .context_switch = on_context_switch,
				  .error = on_error,
				  .mmap = on_mmap,
				  .record = on_record,
				  .progress = on_progress },
		.session = session,
		.sink = sink,
		.tree = &session__calls(session)->tree,
		.with_chains = session__options(session)->call_chains,
		.branch_event = find_branch_event(session),
	};

	filter__init(&exporter.filter, filter);
	exporter.err = rows__init(&exporter);
	entities__send_branch_types(&exporter);
	if (!exporter.err)
		rows__fail(&exporter, session__deliver(session, &exporter.session_sink));
	if (!exporter.err) {
		filter__warn_if_unmatched(&exporter);
		summary__send(&exporter);
	}

	line_loader__stop(&exporter.lines);
	activity__free(&exporter.activity);
	rows__free(&exporter);
	row_ids__free(&exporter.ids);
	filter__free(&exporter.filter);
	vector__free(&exporter.event_ids);
	vector__free(&exporter.mmaps);
	vector__free(&exporter.edges.columns);
	hash__free(&exporter.edges.origins);
	hash__free(&exporter.comm_threads);
	hash__free(&exporter.marker_values);
	vector__free(&exporter.syscall_totals);
	hash__free(&exporter.syscall_totals_by_key);
	hash__free(&exporter.needed_paths);
	vector__free(&exporter.last_frames);
	hash__free(&exporter.captured_calls);
	arena__free(&exporter.memory);
	return exporter.err;
}
