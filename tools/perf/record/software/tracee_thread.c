// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/tracee_thread.h"

#include "abi/notes.h"
#include "record/launch/program.h"
#include "record/software/tracee_syscall.h"
#include "record/software/tracee_watch.h"

/* Above the highest id that the kernel gives a thread. */
#define FIRST_MADE_UP_TID (1 << 22)

struct tracee_thread *tracee__find_thread(const struct tracee *tracee, int32_t own_tid)
{
	vector__for_each(thread, &tracee->threads)
		if ((*thread)->own_tid == own_tid)
			return *thread;
	return NULL;
}

/* The kernel translates only the pid for us, and ids of two namespaces may clash. */
static int32_t recorded_tid(const struct tracee *tracee, int32_t own_tid)
{
	if (own_tid == tracee->own_pid)
		return tracee->pid;
	if (tracee->own_pid == tracee->pid)
		return own_tid;
	return FIRST_MADE_UP_TID + tracee->software->made_up_tids++;
}

struct tracee_thread *tracee__add_thread(struct tracee *tracee, int32_t own_tid)
{
	struct software *software = tracee->software;
	struct tracee_thread *thread = calloc(1, sizeof(*thread));
	struct encoder_setup setup = { &software->output, &software->clock, &tracee->code,
				       &software->backlog_size, recorded_tid(tracee, own_tid) };

	if (!thread || vector__reserve(&tracee->threads, tracee->threads.count + 1) ||
	    encoder__init(&thread->encoder, &setup)) {
		free(thread);
		return NULL;
	}
	thread->tracee = tracee;
	thread->tid = setup.tid;
	thread->own_tid = own_tid;
	thread->encoder.walks |= tracee->has_markers;
	tracee->threads.items[tracee->threads.count++] = thread;
	return thread;
}

uint64_t tracee__time_of(const struct tracee *tracee, const struct engine_message *message)
{
	return calibration__convert(&tracee->software->clock, message->tsc);
}

static void report_gap(struct tracee_thread *thread, uint64_t time, enum untraced_reason reason)
{
	struct record record = { .kind = RECORD_AUX };

	record.aux.flags = PERF_AUX_FLAG_TRUNCATED | (uint64_t)reason << AUX_FLAG_REASON_SHIFT;
	tracee_thread__emit(thread, time, record);
}

static void forget_untraced_exec(struct tracee_thread *thread)
{
	free(thread->untraced_path);
	thread->untraced_path = NULL;
}

void tracee_thread__end(struct tracee_thread *thread, uint64_t time)
{
	struct tracee *tracee = thread->tracee;
	struct record exit_record = { .kind = RECORD_EXIT,
				      .task = { tracee->parent_pid, tracee->parent_pid } };

	if (thread->untraced_path) {
		warning("%s runs untraced: %s", thread->untraced_path,
			obstacle__describe(thread->obstacle));
		tracee_syscall__end_exec(thread, 0);
		report_gap(thread, 0, UNTRACED_PROGRAM);
		forget_untraced_exec(thread);
	}
	/* A thread that was killed in its code has left no last address to sync at. */
	encoder__restart(&thread->encoder);
	tracee_syscall__leave(thread, time);
	tracee_thread__split(thread, time);
	encoder__finish(&thread->encoder);
	tracee_thread__write(thread, &exit_record);
	tracee->thread_ended_at = max(tracee->thread_ended_at, thread->split_at);

	vector__for_each(slot, &tracee->threads)
		if (*slot == thread) {
			*slot = tracee->threads.items[--tracee->threads.count];
			break;
		}
	vector__free(&thread->syscall.remark);
	thread_log__close(&thread->log);
	free(thread);
}

int tracee__start_counting(struct tracee *tracee)
{
	int err = 0;

	tracee->has_markers = true;
	vector__for_each(thread, &tracee->threads)
		if (!err)
			err = encoder__start_counting(&(*thread)->encoder);
	return err;
}

static int take_marker(struct tracee_thread *thread, const struct message *message, uint64_t time)
{
	struct software *software = thread->tracee->software;
	/* A file that is stripped of its notes gives no earlier sign of markers. */
	int err = thread->tracee->has_markers ? 0 : tracee__start_counting(thread->tracee);
	struct engine_marker marker = {
		.instructions = thread->encoder.walker.instructions,
		.branches = thread->encoder.walker.branches,
		.text_size = min(message->header.payload_size, MARKER_TEXT_MAX),
	};
	struct record record = {
		.kind = RECORD_SAMPLE,
		.event = &software->output.events[OUTPUT_MARKER],
		.sample = { .ip = message->header.address,
			    .raw = &marker,
			    .raw_size = offsetof(struct engine_marker, text) + marker.text_size },
	};

	if (thread->encoder.backlog.dropped && !software->warned_of_late_counters) {
		warning("%s loaded its markers late, so their counters do not start at its first "
			"instruction; the changes between markers are exact",
			thread->tracee->name);
		software->warned_of_late_counters = true;
	}
	memcpy(marker.text, message->payload, marker.text_size);
	tracee_thread__emit(thread, time, record);
	return err;
}

static void take_code(struct tracee_thread *thread, const struct message *message, uint64_t time)
{
	struct record record = { .kind = RECORD_TEXT_POKE,
				 .text_poke = { message->header.value,
						(const uint8_t *)message->payload,
						message->header.payload_size } };

	thread->tracee->generates_code = true;
	if (message->header.number)
		tracee_thread__emit(thread, time, record);
	else
		tracee_thread__split(thread, time);
}

static void take_name(struct tracee_thread *thread, const struct message *message, uint64_t time)
{
	struct tracee *tracee = thread->tracee;
	const struct tracee_thread *named = tracee__find_thread(tracee, message->header.number);

	if (!named)
		return;
	if (named->tid == tracee->pid)
		snprintf(tracee->name, sizeof(tracee->name), "%.15s", message->payload);
	tracee_thread__emit(thread, time,
			    (struct record){ .kind = RECORD_COMM,
					     .tid = named->tid,
					     .comm.name = message->payload });
}

/* Returns 1 if it was the thread's last entry. */
static int take_sideband(struct tracee_thread *thread, const struct message *message, uint64_t time)
{
	switch (message->header.type) {
	case ENGINE_RESUME:
		thread->tracee->software->has_traced = true;
		forget_untraced_exec(thread);
		return 0;
	case ENGINE_AT ... ENGINE_PTWRITE:
		return 0;
	case ENGINE_MARK:
		return take_marker(thread, message, time);
	case ENGINE_CODE:
		take_code(thread, message, time);
		return 0;
	case ENGINE_REMARK:
		tracee_thread__remark(thread, time, message->header.number, message->payload,
				      message->header.payload_size);
		return tracee_watch__note_remark(thread, message);
	case ENGINE_TIMED:
		return tracee_watch__take_time(thread, message, time);
	case ENGINE_NAME:
		take_name(thread, message, time);
		return 0;
	case ENGINE_UNTRACED_EXEC:
		forget_untraced_exec(thread);
		thread->obstacle = message->header.number;
		thread->untraced_path = strdup(message->payload);
		return thread->untraced_path ? 0 : -ENOMEM;
	case ENGINE_LET_GO:
		tracee_syscall__leave(thread, time);
		report_gap(thread, time, UNTRACED_LET_GO);
		return 1;
	case ENGINE_THREAD_EXIT:
		tracee_syscall__leave(thread, time);
		tracee_thread__split(thread, time);
		return 1;
	default:
		return -EPROTO;
	}
}

/* Returns 1 if it was the thread's last entry. */
static int take_message(struct tracee_thread *thread, const struct message *message)
{
	uint64_t time = tracee__time_of(thread->tracee, &message->header);
	struct encoder *encoder = &thread->encoder;
	int err = encoder__arrive(encoder, message);

	if (!err && message->header.type == ENGINE_SYSCALL)
		err = tracee_syscall__enter(thread, message, time);
	if (err)
		return err;
	if (message->header.type == ENGINE_RESUME)
		tracee_syscall__resume(thread, &message->header, time);
	/* From here on it may run code that another thread has mapped. */
	if (thread->split_at < thread->tracee->mapped_at && time > thread->tracee->mapped_at)
		tracee_thread__split(thread, time);
	encoder__act(encoder, &message->header, time);
	if (encoder->gap) {
		report_gap(thread, time, encoder->gap);
		encoder->gap = UNTRACED_NOTHING;
	}
	return take_sideband(thread, message, time);
}

/* Returns 1 if the thread's last entry was among them. */
static int take_bytes(struct tracee_thread *thread, struct log_bytes bytes)
{
	struct message message;
	int found = 0;

	thread->tracee->software->log_bytes_read += bytes.end - bytes.at;
	while (!found) {
		int err = encoder__take_entries(&thread->encoder, &bytes);

		if (err || bytes.at == bytes.end)
			return err;
		found = log_bytes__take_message(&bytes, &message) ?: take_message(thread, &message);
	}
	return found;
}

/* Returns 1 once the thread has ended. */
static int read_log(struct tracee_thread *thread)
{
	int found = thread_log__read_head(&thread->log);
	struct log_bytes bytes;

	while (!found) {
		int more = thread_log__next(&thread->log, &bytes);

		if (more <= 0)
			return more;
		found = take_bytes(thread, bytes);
	}
	return found;
}

int tracee__read_logs(struct tracee *tracee)
{
	/* Ending a thread moves the last one to its place, so the list is walked backwards. */
	for (size_t i = tracee->threads.count; i--;) {
		struct tracee_thread *thread = tracee->threads.items[i];
		int ended = read_log(thread);

		if (ended < 0)
			return ended;
		if (ended && i)
			tracee_thread__end(thread, 0);
		else if (ended)
			thread_log__close(&thread->log);
	}
	return 0;
}
