// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/machines.h"

/* Further guests share the last one's machine. */
#define MAX_GUESTS 1024

void machines__free(struct machines *machines)
{
	hash__free(&machines->on_cpu);
	vector__for_each(guest, &machines->guests)
		machine__delete(*guest);
	vector__free(&machines->guests);
	machine__delete(machines->host);
}

struct machine *machines__of_record(struct machines *machines, const struct record *record)
{
	static const struct machine_options no_files;
	unsigned int cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	int32_t pid = max(record->pid, 0);
	struct machine *machine;

	if (cpumode != PERF_RECORD_MISC_GUEST_KERNEL && cpumode != PERF_RECORD_MISC_GUEST_USER)
		return machines->host;
	vector__for_each(guest, &machines->guests)
		if ((*guest)->pid == pid)
			return *guest;
	if (machines->guests.count == MAX_GUESTS)
		return *vector__last(&machines->guests);
	machine = machine__new(pid, &no_files);
	if (machine && vector__push(&machines->guests, machine)) {
		machine__delete(machine);
		return NULL;
	}
	return machine;
}

int machines__switch_in(struct machines *machines, int32_t cpu, int32_t pid, int32_t tid)
{
	struct thread *thread;

	if (!machines->tracks_cpus || cpu == NO_CPU)
		return 0;
	thread = machine__thread(machines->host, pid, tid);
	if (thread && machines->on_switch_in)
		machines->on_switch_in(machines->on_switch_context, cpu, thread);
	return thread ? hash__put(&machines->on_cpu, cpu, 0, thread) : -ENOMEM;
}

struct thread *machines__thread_on_cpu(const struct machines *machines, int32_t cpu)
{
	return hash__find(&machines->on_cpu, cpu, 0);
}
