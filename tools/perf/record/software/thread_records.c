// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/thread_records.h"

uint64_t tracee_thread__split(struct tracee_thread *thread, uint64_t time)
{
	uint64_t earliest = thread->tracee->software->output.floor + 1;

	thread->split_at = encoder__split(&thread->encoder, max(time, earliest));
	return thread->split_at;
}

void tracee_thread__write(const struct tracee_thread *thread, struct record *record)
{
	record->misc = PERF_RECORD_MISC_USER;
	record->time = thread->split_at;
	record->cpu = NO_CPU;
	record->pid = thread->tracee->pid;
	record->tid = record->tid ?: thread->tid;
	output__record(&thread->tracee->software->output, record);
}

void tracee_thread__emit(struct tracee_thread *thread, uint64_t time, struct record record)
{
	tracee_thread__split(thread, time);
	tracee_thread__write(thread, &record);
}

void tracee_thread__remark(struct tracee_thread *thread, uint64_t time, uint16_t type,
			   const void *payload, uint16_t size)
{
	tracee_thread__emit(thread, time,
			    (struct record){ .kind = RECORD_REMARK,
					     .remark = { type, size, payload } });
}
