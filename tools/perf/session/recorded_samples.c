// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/recorded_samples.h"

#include "calls/call_sites.h"

#include <string.h>

/* For tracepoint formats that print an address as a symbol. */
static const char *name_kernel_address(void *host, uint64_t address, uint64_t *start)
{
	struct thread *idle = machine__thread(host, 0, 0);
	struct location at = { 0 };

	if (idle)
		at = thread__resolve(idle, ADDRESS_KERNEL, address, NULL);
	if (!at.symbol || at.symbol->kind == SYMBOL_UNKNOWN)
		return NULL;
	*start = address - at.offset;
	return at.symbol->name;
}

int recorded_samples__init(struct recorded_samples *recorded, const struct recording_info *info,
			   bool probe_calls)
{
	int err = tracepoints__new(&recorded->tracepoints, &info->tracing);

	if (err)
		return err;
	recorded->is_x86_64 = !info->arch || !strcmp(info->arch, "x86_64");
	err = tracepoints__name_symbols(recorded->tracepoints, name_kernel_address,
					recorded->machines->host);
	if (err || !probe_calls)
		return err;
	return probe_calls__new(&recorded->probes, recorded->calls, info, recorded->tracepoints);
}

void recorded_samples__free(struct recorded_samples *recorded)
{
	probe_calls__delete(recorded->probes);
	tracepoints__delete(recorded->tracepoints);
	marker_reader__free(&recorded->markers);
	call_chain__free(&recorded->chain);
}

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

/* Whether perf resolves the "addr" field of this event's samples to a symbol. */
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

static int add_cost(struct call_tree *tree, const struct sample *sample, size_t depth,
		    struct call_path *path)
{
	const struct event *before = tree->period_event;
	int err = call_tree__add_sample(tree, path, sample->event, sample->event->index,
					sample->period);

	if (err || sample->event->index != tree->period_event_index)
		return err;
	if (before != tree->period_event)
		call_sites__forget_periods(tree);
	return call_chain__charge_sites(tree, sample, depth, path);
}

static int find_path(struct recorded_samples *recorded, struct sample *sample)
{
	size_t depth = recorded->paths_from_chains ? sample->chain_size : 0;
	struct call_path *path;

	if (recorded->probes) {
		int err = probe_calls__sample(recorded->probes, sample, &sample->path);

		/* A recorded chain says more than the probed calls do. */
		if (err || (sample->path && !sample->chain_size))
			return err;
	}
	path = call_chain__find_path(&recorded->calls->tree, sample, depth);
	if (!path)
		return -ENOMEM;
	sample->path = path;
	if (marker_reader__is_bookkeeping(sample))
		return 0;
	return add_cost(&recorded->calls->tree, sample, depth, path);
}

static int unwind(struct recorded_samples *recorded, struct sample *sample)
{
	bool is_cut = false;
	int err = 0;

	if (!sample->fields->user_stack_size)
		return 0;
	if (recorded->is_x86_64 && sample->thread->machine->pid == HOST_PID)
		err = call_chain__unwind(&recorded->chain, sample, &is_cut);
	recorded->losses->counts[LOSS_STACK_DUMPS] += !sample->chain_is_unwound;
	recorded->losses->counts[LOSS_CUT_STACKS] += is_cut;
	return err;
}

static int resolve(struct recorded_samples *recorded, struct sample *sample)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	int err;

	sample->at = thread__resolve(sample->thread, kind_of_cpumode(sample->cpumode), sample->ip,
				     NULL);
	if (addr_is_code(attr))
		sample->to = thread__resolve(sample->thread, ADDRESS_ANY, sample->to_ip, NULL);
	if (attr->type == PERF_TYPE_TRACEPOINT)
		sample->tracepoint = tracepoints__find(recorded->tracepoints, attr->config);
	err = call_chain__resolve(&recorded->chain, sample) ?: unwind(recorded, sample);
	if (err || !recorded->calls)
		return err;
	return find_path(recorded, sample);
}

/* Kernels before 4.3 have no switch records, so a per-CPU trace follows this tracepoint. */
static int follow_sched_switch(struct recorded_samples *recorded, const struct sample *sample)
{
	const struct tracepoint *tracepoint = sample->tracepoint;
	const struct tracepoint_field *next;
	const struct value *values;
	int err;

	if (!tracepoint || !recorded->format->follows_switches ||
	    strcmp(tracepoint->name, "sched_switch") != 0)
		return 0;
	next = tracepoint__field(tracepoint, "next_pid");
	if (!next)
		return 0;
	err = tracepoint__decode(tracepoint, sample->fields->raw, sample->fields->raw_size,
				 &values);
	if (err)
		return err;
	return machines__switch_in(recorded->machines, sample->cpu, NO_PID,
				   (int32_t)values[next - tracepoint->fields].integer);
}

static int deliver(struct recorded_samples *recorded, const struct sample *sample)
{
	struct output *output = recorded->output;
	const struct marker *marker = NULL;

	if (output->sink->marker && sample->fields->first_of_group &&
	    marker_reader__wants(sample->event)) {
		int err = marker_reader__read(&recorded->markers, sample, &marker);

		if (err)
			return err;
	}
	if (thread_stacks__is_holding(recorded->stacks))
		return thread_stacks__hold(recorded->stacks, sample, marker, false);
	return output__sample(output, sample) ?: output__marker(output, sample, marker);
}

int recorded_samples__deliver(struct recorded_samples *recorded, const struct record *record)
{
	struct machine *machine = machines__of_record(recorded->machines, record);
	struct sample sample = {
		.id = ++recorded->output->sample_id,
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
	int err;

	if (!sample.thread)
		return -ENOMEM;
	recorded->losses->counts[LOSS_AUX_SAMPLES] += !!record->sample.aux_size;
	err = resolve(recorded, &sample);
	if (err)
		return err;
	err = follow_sched_switch(recorded, &sample);
	if (err)
		return err;
	err = deliver(recorded, &sample);
	return err || !sample.tracepoint ? err :
					   remarks__take_tracepoint(recorded->remarks, &sample);
}
