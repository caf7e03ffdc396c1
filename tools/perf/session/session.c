// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "session/state.h"

#define RECORDS_PER_PROGRESS 4096

static int lend_saved_symbols(struct session *session)
{
	int result = 0;

	for (size_t i = 0; !result && i < session->info->note_count; i++) {
		const struct note *note = &session->info->notes[i];
		const char *pid = text__after(note->key, NOTE_PERF_MAP);
		const char *path = text__after(note->key, NOTE_SYMBOLS);

		if (pid)
			result = machine__set_perf_map(session->host,
						       (int32_t)strtol(pid, NULL, 10), note->value,
						       note->size);
		else if (path)
			result = machine__set_saved_symbols(session->host, path, note->value,
							    note->size);
	}
	return result;
}

static const char *name_kernel_address(void *context, uint64_t address, uint64_t *start)
{
	struct session *session = context;
	struct thread *idle = machine__thread(session->host, 0, 0);
	struct location at = { 0 };

	if (idle)
		at = thread__resolve(idle, ADDRESS_KERNEL, address, NULL);
	if (!at.symbol || at.symbol->kind == SYMBOL_UNKNOWN)
		return NULL;
	*start = address - at.offset;
	return at.symbol->name;
}

static int prepare(struct session *session)
{
	const struct note *vdso = recording__note(session->recording, NOTE_VDSO);
	const struct recording_info *info = session->info;
	int result;

	session->options.machine.os_release = info->os_release;
	if (vdso) {
		session->options.machine.vdso = vdso->value;
		session->options.machine.vdso_size = vdso->size;
	}
	session->host = machine__new(HOST_PID, &session->options.machine);
	if (!session->host)
		return -ENOMEM;
	result = trace_format__read(&session->format, info, &session->options.itrace, session->error) ?:
		 streams__init(&session->streams, session->recording, &session->format,
			       session->options.jobs, session->error) ?:
		 call_tree__init(&session->calls.tree) ?: lend_saved_symbols(session) ?:
		 tracepoints__new(&session->tracepoints, &info->tracing) ?:
		 tracepoints__name_symbols(session->tracepoints, name_kernel_address, session);
	traced_samples__connect(session);
	/* A branch trace has every call already. */
	if (!result && session->options.calls && !session->format.type)
		result = probe_calls__new(&session->probes, &session->calls, info,
					  session->tracepoints);
	return result;
}

int session__new(struct session **made, struct recording *recording,
		 const struct session_options *options, struct error *error)
{
	struct session *session = calloc(1, sizeof(*session));
	int result;

	if (!session)
		return -ENOMEM;
	session->recording = recording;
	session->info = recording__info(recording);
	session->options = *options;
	session->error = error;
	result = prepare(session);
	if (result)
		session__delete(session);
	else
		*made = session;
	return result;
}

void session__delete(struct session *session)
{
	if (!session)
		return;
	streams__free(&session->streams);
	vector__for_each(traced, &session->threads)
		call_stack__delete(traced->calls);
	vector__free(&session->threads);
	vector__free(&session->held.samples);
	call_tree__free(&session->calls.tree);
	loops__free(&session->calls.loops);
	probe_calls__delete(session->probes);
	tracepoints__delete(session->tracepoints);
	marker_reader__free(&session->markers);
	vector__free(&session->chain);
	hash__free(&session->running);
	vector__for_each(guest, &session->guests)
		machine__delete(*guest);
	vector__free(&session->guests);
	machine__delete(session->host);
	free(session);
}

void session__report_progress(struct session *session)
{
	const struct recording_info *info = session->info;
	uint64_t trace_done = session->format.type ? session->streams.bytes_done : info->aux_size;

	if (session->sink->progress && info->size)
		session->sink->progress(
			session->sink,
			min(1.0, (double)(info->bytes_read + trace_done) / (double)info->size));
}

static int deliver_record(struct session *session, const struct record *record)
{
	struct session_sink *sink = session->sink;
	/* A trace with no clock stands at the end of time, and no record may release it. */
	int result = streams__deliver_until(&session->streams, min(record->time, END_OF_TIME - 1));

	result = result ?: held_samples__release(&session->held, sink);
	if (result)
		return result;
	if (record->kind == RECORD_SAMPLE)
		return recorded_samples__deliver(session, record);
	return (sink->record ? sink->record(sink, record) : 0) ?: sideband__apply(session, record);
}

static int find_crash(struct session *session)
{
	const struct recording *recording = session->recording;
	struct crash *crash = &session->crash;

	crash->signal = (int)recording__note_number(recording, NOTE_CRASH_SIGNAL);
	if (!crash->signal)
		return 0;
	crash->address = recording__note_number(recording, NOTE_CRASH_ADDRESS);
	crash->ip = recording__note_number(recording, NOTE_CRASH_IP);
	crash->thread = machine__thread(session->host,
					(int32_t)recording__note_number(recording, NOTE_CRASH_PID),
					(int32_t)recording__note_number(recording, NOTE_CRASH_TID));
	if (!crash->thread)
		return -ENOMEM;
	crash->at = thread__resolve(crash->thread, ADDRESS_ANY, crash->ip, NULL);
	return 0;
}

static int deliver_records(struct session *session)
{
	for (uint64_t count = 1;; count++) {
		const struct record *record;
		int result = recording__next(session->recording, &record, session->error);

		if (result <= 0)
			return result;
		result = interrupted() ? -EINTR : deliver_record(session, record);
		if (result)
			return result;
		if (count % RECORDS_PER_PROGRESS == 0)
			session__report_progress(session);
	}
}

int session__run(struct session *session, struct session_sink *sink)
{
	session->sink = sink;
	return deliver_records(session)					      ?:
		       streams__deliver_until(&session->streams, END_OF_TIME) ?:
		       traced_samples__end(session)			      ?:
		       probe_calls__end(session->probes)		      ?:
		       find_crash(session)				      ?:
		       losses__conclude(session);
}

const struct call_context *session__calls(const struct session *session)
{
	return &session->calls;
}

const struct crash *session__crash(const struct session *session)
{
	return session->crash.thread ? &session->crash : NULL;
}

const struct session_options *session__options(const struct session *session)
{
	return &session->options;
}

const struct recording *session__recording(const struct session *session)
{
	return session->recording;
}

const struct event *session__event(const struct session *session, size_t index)
{
	const struct recording_info *info = session->info;

	if (index < info->event_count)
		return info->events[index];
	index -= info->event_count;
	return index < session->format.event_count ? &session->format.events[index] : NULL;
}
