// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/sideband.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "abi/untraced.h"

static bool is_about_kernel(const struct record *record)
{
	unsigned int cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	return cpumode == PERF_RECORD_MISC_KERNEL || cpumode == PERF_RECORD_MISC_GUEST_KERNEL;
}

static int apply_mmap(const struct sideband *sideband, struct machine *machine,
		      struct thread *thread, const struct record *record)
{
	struct session_sink *sink = sideband->output->sink;
	struct mapping mapping = { .start = record->mmap.start,
				   .size = record->mmap.size,
				   .offset = record->mmap.offset,
				   .path = record->mmap.path,
				   .build_id = record->mmap.build_id,
				   .device = record->mmap.device,
				   .inode = record->mmap.inode,
				   .executable = record->mmap.prot & PROT_EXEC };
	struct dso *dso = NULL;
	int err = machine__map(machine, thread, &mapping, &dso);

	if (!err)
		err = jit_code__on_mmap(sideband->jit, thread, record);
	if (err || !sink->mmap)
		return err;
	return sink->mmap(sink, thread, record, dso);
}

static int change_code(const struct sideband *sideband, struct machine *machine,
		       const struct record *record)
{
	struct thread *thread = NULL;

	streams__code_appeared(sideband->streams);
	if (record->kind == RECORD_KSYMBOL)
		return machine__kernel_symbol(machine, record->ksymbol.address,
					      record->ksymbol.size, record->ksymbol.name,
					      record->ksymbol.removed);
	if (!is_about_kernel(record)) {
		thread = machine__thread(machine, record->pid, record->tid);
		if (!thread)
			return -ENOMEM;
	}
	if (record->kind == RECORD_MMAP)
		return apply_mmap(sideband, machine, thread, record);
	return machine__poke(machine, thread, record->text_poke.address, record->text_poke.bytes,
			     record->text_poke.size);
}

static int end_calls(const struct sideband *sideband, struct thread *thread, uint64_t time)
{
	int err = thread_stacks__end_thread(sideband->stacks, thread, time);

	if (err)
		return err;
	return probe_calls__end_thread(sideband->probes, thread, time);
}

static int apply_comm(const struct sideband *sideband, struct machine *machine,
		      const struct record *record)
{
	struct thread *thread = machine__thread(machine, record->pid, record->tid);

	if (!thread)
		return -ENOMEM;
	if (record->comm.exec) {
		int err = streams__thread_execs(sideband->streams, record->tid);

		if (err)
			return err;
		err = end_calls(sideband, thread, record->time);
		if (err)
			return err;
	}
	return machine__set_comm(machine, thread, record->comm.name, record->time,
				 record->comm.exec);
}

/* A gap that the trace itself does not show. */
static int report_gap(const struct sideband *sideband, const struct record *record,
		      const char *kind, const char *message)
{
	struct trace_error error = {
		.kind = kind,
		.message = message,
		.thread = machine__find_thread(sideband->machines->host, record->tid),
		.time = record->time,
		.cpu = record->cpu,
	};

	return losses__report(sideband->losses, LOSS_GAPS, 1, error);
}

static int apply_fork(const struct sideband *sideband, struct machine *machine,
		      const struct record *record)
{
	/* perf writes these for threads that existed before it attached. Their maps follow. */
	bool synthesized = record->misc & PERF_RECORD_MISC_FORK_EXEC;
	struct thread *parent = machine__thread(machine, record->task.parent_pid,
						record->task.parent_tid);
	struct thread *child;
	int err;

	if (!parent)
		return -ENOMEM;
	child = machine__fork(machine, parent, record->pid, record->tid, !synthesized);
	if (!child)
		return -ENOMEM;
	if (!synthesized && sideband->streams->pool.format->misses_new_threads) {
		err = report_gap(
			sideband, record, "untraced",
			"A new thread or process, which BTS and --per-thread do not follow");
		if (err)
			return err;
	}
	if (synthesized || child->pid == parent->pid)
		return 0;
	err = thread_stacks__fork(sideband->stacks, parent, child);
	if (err)
		return err;
	return probe_calls__fork(sideband->probes, parent, child, record->time);
}

static int apply_exit(const struct sideband *sideband, struct machine *machine,
		      const struct record *record)
{
	int err = streams__thread_exits(sideband->streams, record->tid);
	struct thread *thread = machine__find_thread(machine, record->tid);

	if (err || !thread)
		return err;
	err = remarks__end_thread(sideband->remarks, thread, record->time);
	return err ?: end_calls(sideband, thread, record->time);
}

static int apply_switch(const struct sideband *sideband, struct machine *machine,
			const struct record *record)
{
	struct session_sink *sink = sideband->output->sink;
	struct context_switch event = {
		.thread = machine__thread(machine, record->pid, record->tid),
		.time = record->time,
		.cpu = record->cpu,
		.out = record->context_switch.out,
		.preempted = record->context_switch.preempted,
	};
	const struct thread *next;
	int err = 0;

	if (record->context_switch.cpu_wide)
		event.other = machine__thread(machine, record->context_switch.other_pid,
					      record->context_switch.other_tid);
	if (!event.thread)
		return -ENOMEM;
	next = event.out ? event.other : event.thread;
	if (next)
		err = machines__switch_in(sideband->machines, record->cpu, next->pid, next->tid);
	if (err || !sink->context_switch)
		return err;
	return sink->context_switch(sink, &event);
}

static int report_loss(const struct sideband *sideband, const struct record *record,
		       enum loss_kind kind, uint64_t count, const char *name)
{
	struct trace_error error = {
		.kind = name,
		.thread = machine__find_thread(sideband->machines->host, record->tid),
		.time = record->time,
		.cpu = record->cpu,
	};
	char message[64];

	if (kind == LOSS_TRUNCATED_TRACES) {
		error.code = FAULT_LOST_DATA;
		error.message = "Lost trace data";
	} else {
		snprintf(message, sizeof(message), "The kernel lost %" PRIu64, count);
		error.message = message;
	}
	return count ? losses__report(sideband->losses, kind, count, error) : 0;
}

static int apply_aux(const struct sideband *sideband, const struct record *record)
{
	const struct trace_format *format = sideband->streams->pool.format;
	uint64_t reason = record->aux.flags >> AUX_FLAG_REASON_SHIFT;

	if (reason && record->aux.flags & PERF_AUX_FLAG_TRUNCATED)
		return report_gap(sideband, record, "untraced", untraced_reason__describe(reason));
	/* Some CPUs cannot trace with PT while KVM uses them. */
	if (record->aux.flags & PERF_AUX_FLAG_PARTIAL && format->type) {
		int err = report_gap(sideband, record, "lost-data",
				     "The kernel paused tracing, probably for a virtual machine");

		if (err)
			return err;
	}
	if (!(record->aux.flags & PERF_AUX_FLAG_TRUNCATED))
		return 0;
	/* The decoder reports the gap when it gets there, with its place. */
	if (record->aux.gap_is_placed && format->type && !format->snapshots) {
		sideband->losses->counts[LOSS_TRUNCATED_TRACES]++;
		return 0;
	}
	return trace_gaps__open(sideband->gaps, record->cpu) ?:
		       report_loss(sideband, record, LOSS_TRUNCATED_TRACES, 1, "lost-data");
}

int sideband__apply(const struct sideband *sideband, const struct record *record)
{
	struct machine *machine = machines__of_record(sideband->machines, record);

	if (!machine)
		return -ENOMEM;
	switch (record->kind) {
	case RECORD_MMAP:
	case RECORD_KSYMBOL:
	case RECORD_TEXT_POKE:
		return change_code(sideband, machine, record);
	case RECORD_COMM:
		return apply_comm(sideband, machine, record);
	case RECORD_FORK:
		return apply_fork(sideband, machine, record);
	case RECORD_EXIT:
		return apply_exit(sideband, machine, record);
	case RECORD_SWITCH:
		return apply_switch(sideband, machine, record);
	case RECORD_ITRACE_START:
		return machines__switch_in(sideband->machines, record->cpu, record->pid,
					   record->tid);
	case RECORD_AUX:
		return apply_aux(sideband, record);
	case RECORD_LOST:
		return report_loss(sideband, record, LOSS_RECORDS, record->lost.count,
				   "lost-records");
	case RECORD_LOST_SAMPLES:
		return report_loss(sideband, record, LOSS_SAMPLES, record->lost.count,
				   "lost-samples");
	case RECORD_THROTTLE:
		sideband->losses->counts[LOSS_THROTTLES]++;
		return 0;
	default:
		return 0;
	}
}
