// SPDX-License-Identifier: GPL-2.0-or-later
/* The records other than samples: they change the machines, or tell of a loss. */

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "session/state.h"

/* Further guests share the last one's machine. */
#define MAX_GUESTS 1024

static unsigned int cpumode(const struct record *record)
{
	return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

static bool is_about_kernel(const struct record *record)
{
	return cpumode(record) == PERF_RECORD_MISC_KERNEL ||
	       cpumode(record) == PERF_RECORD_MISC_GUEST_KERNEL;
}

struct machine *sideband__machine(struct session *session, const struct record *record)
{
	static const struct machine_options no_files;
	int32_t pid = max(record->pid, 0);
	struct machine *machine;

	if (cpumode(record) != PERF_RECORD_MISC_GUEST_KERNEL &&
	    cpumode(record) != PERF_RECORD_MISC_GUEST_USER)
		return session->host;
	vector__for_each(guest, &session->guests)
		if ((*guest)->pid == pid)
			return *guest;
	if (session->guests.count == MAX_GUESTS)
		return *vector__last(&session->guests);
	machine = machine__new(pid, &no_files);
	if (machine && vector__push(&session->guests, machine)) {
		machine__delete(machine);
		return NULL;
	}
	return machine;
}

int sideband__set_running(struct session *session, int32_t cpu, int32_t pid, int32_t tid)
{
	struct thread *thread;

	if (!session->format.type || cpu == NO_CPU)
		return 0;
	thread = machine__thread(session->host, pid, tid);
	return thread ? hash__put(&session->running, cpu, 0, thread) : -ENOMEM;
}

static int apply_mmap(struct session *session, struct machine *machine, struct thread *thread,
		      const struct record *record)
{
	struct mapping mapping = { .start = record->mmap.start,
				   .size = record->mmap.size,
				   .offset = record->mmap.offset,
				   .path = record->mmap.path,
				   .build_id = record->mmap.build_id,
				   .executable = record->mmap.prot & PROT_EXEC };
	struct dso *dso = NULL;
	int result = machine__map(machine, thread, &mapping, &dso);

	if (result || !session->sink->mmap)
		return result;
	return session->sink->mmap(session->sink, thread, record, dso);
}

static int change_code(struct session *session, struct machine *machine,
		       const struct record *record)
{
	struct thread *thread = NULL;

	streams__code_appeared(&session->streams);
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
		return apply_mmap(session, machine, thread, record);
	return machine__poke(machine, thread, record->text_poke.address, record->text_poke.bytes,
			     record->text_poke.size);
}

static int end_calls(struct session *session, struct thread *thread, const struct record *record)
{
	return traced_samples__end_thread(session, thread) ?:
		       probe_calls__end_thread(session->probes, thread, record->time);
}

static int apply_comm(struct session *session, struct machine *machine, const struct record *record)
{
	struct thread *thread = machine__thread(machine, record->pid, record->tid);
	int result = thread ? 0 : -ENOMEM;

	if (!result && record->comm.exec)
		result = streams__thread_execs(&session->streams, record->tid) ?:
				 end_calls(session, thread, record);
	return result ?:
			machine__set_comm(machine, thread, record->comm.name, record->time,
					  record->comm.exec);
}

static int apply_fork(struct session *session, struct machine *machine, const struct record *record)
{
	/* perf makes up such records for the threads that it finds running, and their maps follow. */
	bool made_up = record->misc & PERF_RECORD_MISC_FORK_EXEC;
	struct thread *parent = machine__thread(machine, record->task.parent_pid,
						record->task.parent_tid);
	struct thread *child =
		parent ? machine__fork(machine, parent, record->pid, record->tid, !made_up) : NULL;

	if (!child)
		return -ENOMEM;
	if (made_up || child->pid == parent->pid)
		return 0;
	return traced_samples__fork(session, parent, child) ?:
		       probe_calls__fork(session->probes, parent, child, record->time);
}

static int apply_exit(struct session *session, struct machine *machine, const struct record *record)
{
	int result = streams__thread_exits(&session->streams, record->tid);
	struct thread *thread = machine__find_thread(machine, record->tid);

	return result || !thread ? result : end_calls(session, thread, record);
}

static int apply_switch(struct session *session, struct machine *machine,
			const struct record *record)
{
	struct context_switch event = {
		.thread = machine__thread(machine, record->pid, record->tid),
		.time = record->time,
		.cpu = record->cpu,
		.out = record->context_switch.out,
		.preempted = record->context_switch.preempted,
	};
	const struct thread *running;
	int result = 0;

	if (record->context_switch.cpu_wide)
		event.other = machine__thread(machine, record->context_switch.other_pid,
					      record->context_switch.other_tid);
	if (!event.thread)
		return -ENOMEM;
	running = event.out ? event.other : event.thread;
	if (running)
		result = sideband__set_running(session, record->cpu, running->pid, running->tid);
	if (result || !session->sink->context_switch)
		return result;
	return session->sink->context_switch(session->sink, &event);
}

static int note_loss(struct session *session, const struct record *record, enum loss_kind kind,
		     uint64_t count, const char *name)
{
	struct trace_error error = { .kind = name,
				     .thread = machine__find_thread(session->host, record->tid),
				     .time = record->time,
				     .cpu = record->cpu };
	char message[64];

	if (kind == LOSS_TRUNCATED_TRACES) {
		error.code = FAULT_LOST_DATA;
		error.message = "Lost trace data";
	} else {
		snprintf(message, sizeof(message), "The kernel lost %" PRIu64, count);
		error.message = message;
	}
	return count ? losses__deliver(session, kind, count, error) : 0;
}

int sideband__apply(struct session *session, const struct record *record)
{
	struct machine *machine = sideband__machine(session, record);

	if (!machine)
		return -ENOMEM;
	switch (record->kind) {
	case RECORD_MMAP:
	case RECORD_KSYMBOL:
	case RECORD_TEXT_POKE:
		return change_code(session, machine, record);
	case RECORD_COMM:
		return apply_comm(session, machine, record);
	case RECORD_FORK:
		return apply_fork(session, machine, record);
	case RECORD_EXIT:
		return apply_exit(session, machine, record);
	case RECORD_SWITCH:
		return apply_switch(session, machine, record);
	case RECORD_ITRACE_START:
		return sideband__set_running(session, record->cpu, record->pid, record->tid);
	case RECORD_AUX:
		return note_loss(session, record, LOSS_TRUNCATED_TRACES,
				 !!(record->aux.flags & PERF_AUX_FLAG_TRUNCATED), "lost-data");
	case RECORD_LOST:
		return note_loss(session, record, LOSS_RECORDS, record->lost.count, "lost-records");
	case RECORD_LOST_SAMPLES:
		return note_loss(session, record, LOSS_SAMPLES, record->lost.count, "lost-samples");
	case RECORD_THROTTLE:
		session->losses[LOSS_THROTTLES]++;
		return 0;
	default:
		return 0;
	}
}
