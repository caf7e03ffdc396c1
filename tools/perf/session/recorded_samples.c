// SPDX-License-Identifier: GPL-2.0-or-later
/* Resolves the samples that the kernel wrote, and adds their periods to the call tree. */

#include <string.h>

#include "session/state.h"

static enum address_kind kind_of_cpumode(unsigned int cpumode)
{
	switch (cpumode) {
	case PERF_RECORD_MISC_KERNEL:
	case PERF_RECORD_MISC_GUEST_KERNEL:
		return ADDRESS_KERNEL;
	case PERF_RECORD_MISC_USER:
	case PERF_RECORD_MISC_GUEST_USER:
		return ADDRESS_USER;
	default:
		return ADDRESS_ANY;
	}
}

static enum address_kind kind_of_context(uint64_t context)
{
	if (context == PERF_CONTEXT_KERNEL || context == PERF_CONTEXT_GUEST_KERNEL)
		return ADDRESS_KERNEL;
	return context == PERF_CONTEXT_USER || context == PERF_CONTEXT_GUEST_USER ? ADDRESS_USER :
										    ADDRESS_ANY;
}

static int add_frame(struct session *session, const struct sample *sample, enum address_kind kind,
		     uint64_t ip)
{
	struct chain_frame frame = { .ip = ip };

	frame.location = session->chain_generation ?
				 location_cache__resolve(&session->locations[kind], sample->thread,
							 session->chain_generation, kind, ip) :
				 thread__resolve(sample->thread, kind, ip, NULL);
	return vector__push(&session->chain, frame);
}

/* The LBR can hold the user stack's open calls, in place of a walk of frame pointers. */
static int add_lbr_frames(struct session *session, const struct sample *sample)
{
	const struct sample_fields *fields = sample->fields;
	int result = add_frame(session, sample, ADDRESS_USER, fields->branch_stack[0].to);

	for (size_t i = 0; !result && i < fields->branch_stack_size; i++)
		result = add_frame(session, sample, ADDRESS_USER, fields->branch_stack[i].from);
	return result;
}

static int resolve_chain(struct session *session, struct sample *sample)
{
	const struct sample_fields *fields = sample->fields;
	bool in_lbr = fields->branch_stack_size &&
		      (sample->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
	enum address_kind kind = ADDRESS_ANY;
	int result = 0;

	session->chain.count = 0;
	session->chain_generation = sample->thread->machine == session->host ?
					    thread__code_generation(sample->thread) :
					    0;
	for (size_t i = 0; !result && i < fields->callchain_size; i++) {
		uint64_t ip = fields->callchain[i];

		if (ip == PERF_CONTEXT_USER && in_lbr) {
			result = add_lbr_frames(session, sample);
			break;
		}
		if (ip >= PERF_CONTEXT_MAX)
			kind = kind_of_context(ip);
		else
			result = add_frame(session, sample, kind, ip);
	}
	sample->chain = session->chain.items;
	sample->chain_size = session->chain.count;
	return result;
}

static int find_path(struct session *session, struct sample *sample)
{
	struct call_tree *tree = &session->calls.tree;
	struct call_path *path = call_tree__root(tree);
	size_t depth = session->options.call_chains ? sample->chain_size : 0;

	for (size_t i = depth; path && i--;)
		path = call_tree__child(tree, path, sample->chain[i].location.symbol,
					sample->chain[i].ip);
	/* A chain may leave out where the sample was taken, as one of user space alone does. */
	if (path && (!depth || (sample->at.symbol && path->symbol != sample->at.symbol->function)))
		path = call_tree__child(tree, path, sample->at.symbol, 0);
	if (!path)
		return -ENOMEM;
	if (!marker_reader__is_bookkeeping(sample))
		path->self.period += sample->period;
	sample->path = path;
	return 0;
}

static bool addr_is_code(const struct perf_event_attr *attr)
{
	if (!(attr->sample_type & PERF_SAMPLE_ADDR))
		return false;
	if (attr->type == PERF_TYPE_SOFTWARE)
		return attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
		       attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
		       attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ;
	return attr->type == PERF_TYPE_HARDWARE &&
	       attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS && attr->sample_period == 1;
}

/* Kernels before 4.3 have no switch records, and PT goes by this tracepoint instead. */
static int follow_sched_switch(struct session *session, const struct sample *sample)
{
	const struct tracepoint *tracepoint = sample->tracepoint;
	const struct tracepoint_field *next;
	const struct value *values;

	if (!session->format.follows_switches || strcmp(tracepoint->name, "sched_switch") != 0)
		return 0;
	next = tracepoint__field(tracepoint, "next_pid");
	if (!next)
		return 0;
	return tracepoint__decode(tracepoint, sample->fields->raw, sample->fields->raw_size, &values) ?:
		       sideband__set_running(session, sample->cpu, NO_PID,
					     (int32_t)values[next - tracepoint->fields].integer);
}

static int deliver_marker(struct session *session, const struct sample *sample)
{
	const struct marker *marker;
	int result;

	if (!session->sink->marker || !sample->fields->first_of_group ||
	    !marker_reader__wants(sample->event))
		return 0;
	result = marker_reader__read(&session->markers, sample, &marker);
	return result <= 0 ? result : session->sink->marker(session->sink, sample, marker);
}

static int resolve(struct session *session, struct sample *sample)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	int result;

	sample->at = thread__resolve(sample->thread, kind_of_cpumode(sample->cpumode), sample->ip,
				     NULL);
	if (addr_is_code(attr))
		sample->to = thread__resolve(sample->thread, ADDRESS_ANY, sample->to_ip, NULL);
	if (attr->type == PERF_TYPE_TRACEPOINT)
		sample->tracepoint = tracepoints__find(session->tracepoints, attr->config);
	result = resolve_chain(session, sample);
	if (!result && session->probes)
		result = probe_calls__sample(session->probes, sample, &sample->path);
	if (!result && (!sample->path || sample->chain_size) &&
	    (session->options.calls || session->options.call_chains))
		result = find_path(session, sample);
	return result ?: sample->tracepoint ? follow_sched_switch(session, sample) : 0;
}

int recorded_samples__deliver(struct session *session, const struct record *record)
{
	struct machine *machine = sideband__machine(session, record);
	struct sample sample = {
		.id = ++session->sample_id,
		.event = record->event,
		.thread = machine ? machine__thread(machine, record->pid, record->tid) : NULL,
		.time = record->time,
		.cpu = record->cpu,
		.cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK,
		.ip = record->sample.ip,
		.to_ip = record->sample.addr,
		.period = record->sample.period,
		.fields = &record->sample,
	};
	int result = sample.thread ? resolve(session, &sample) : -ENOMEM;

	session->losses[LOSS_STACK_DUMPS] += !!record->sample.user_stack_size;
	session->losses[LOSS_AUX_SAMPLES] += !!record->sample.aux_size;
	if (!result && session->sink->sample)
		result = session->sink->sample(session->sink, &sample);
	return result ?: deliver_marker(session, &sample);
}
