// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The parts of a session. An arrow is a call, and all report to output.h and losses.h:
 *
 *	a sample record ---> recorded_samples ---> call_chain, marker, probe_calls, remarks
 *	a remark ----------> remarks ------------> thread_stacks, syscalls
 *	another record ----> sideband -----------> machines, thread_stacks, probe_calls
 *	before each record > traced_samples -----> streams, thread_stacks
 */
#include "session/session.h"

#include <assert.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "session/jit_code.h"
#include "session/recorded_samples.h"
#include "session/sideband.h"
#include "session/traced_samples.h"

#define RECORDS_PER_PROGRESS 4096

struct session {
	struct recording *recording;
	struct session_options options;
	struct error *error;

	struct output output;
	struct losses losses;
	struct machines machines;
	struct trace_format format;
	struct thread_stacks stacks;
	struct remarks remarks;
	struct trace_gaps gaps;
	struct traced_samples traced;
	struct recorded_samples recorded;
	struct sideband sideband;
	struct jit_code jit;
	uint64_t time; /* of the latest record */
	size_t changes_done; /* the records so far that changed maps or threads */
	struct crash crash; /* its thread is NULL if there was none */
};

/* What the recorder noted about files that may be gone or changed by now. */
static int use_notes(struct machine *host, const struct recording_info *info)
{
	int err = 0;

	for (size_t i = 0; !err && i < info->note_count; i++) {
		const struct note *note = &info->notes[i];
		const char *pid = text__after(note->key, NOTE_PERF_MAP);
		const char *path = text__after(note->key, NOTE_SYMBOLS);
		const char *id = text__after(note->key, NOTE_CODE_DIGEST);

		if (pid)
			err = machine__set_perf_map(host, (int32_t)strtol(pid, NULL, 10),
						    note->value, note->size);
		else if (path)
			err = machine__set_saved_symbols(host, path, note->value, note->size);
		else if (id)
			err = machine__set_code_digest(host, id, strtoull(note->value, NULL, 0));
	}
	return err;
}

static int make_host(struct session *session, const struct recording_info *info)
{
	const struct note *vdso = recording__note(session->recording, NOTE_VDSO);
	struct machine_options *options = &session->options.machine;

	options->recording_path = info->path;
	options->hostname = info->hostname;
	options->os_release = info->os_release;
	if (vdso) {
		options->vdso = vdso->value;
		options->vdso_size = vdso->size;
	}
	session->machines.host = machine__new(HOST_PID, options);
	return session->machines.host ? use_notes(session->machines.host, info) : -ENOMEM;
}

/* Tells each part about the others that it uses. */
static void connect_parts(struct session *session)
{
	const struct session_options *options = &session->options;

	session->output.info = recording__info(session->recording);
	session->losses.output = &session->output;
	session->losses.decoder_errors = options->itrace.errors;

	session->stacks.output = &session->output;
	session->stacks.losses = &session->losses;
	session->stacks.context.has_windows = recording__note(session->recording, NOTE_ONLY);

	remarks__init(&session->remarks, &session->stacks);

	session->gaps.stacks = &session->stacks;
	session->gaps.machines = &session->machines;

	session->traced.output = &session->output;
	session->traced.losses = &session->losses;
	session->traced.machines = &session->machines;
	session->traced.format = &session->format;
	session->traced.itrace = &options->itrace;
	session->traced.stacks = &session->stacks;
	session->traced.gaps = &session->gaps;
	session->traced.follows_calls = options->calls;

	session->recorded.output = &session->output;
	session->recorded.losses = &session->losses;
	session->recorded.machines = &session->machines;
	session->recorded.stacks = &session->stacks;
	session->recorded.remarks = &session->remarks;
	session->recorded.format = &session->format;
	session->recorded.calls = options->calls || options->call_chains ?
					  &session->stacks.context :
					  NULL;
	session->recorded.paths_from_chains = options->call_chains;

	session->jit.recording = session->recording;
	session->jit.format = &session->format;
	session->jit.traced = &session->traced;
	session->jit.symfs = options->machine.symfs;

	session->sideband.jit = &session->jit;
	session->sideband.output = &session->output;
	session->sideband.losses = &session->losses;
	session->sideband.machines = &session->machines;
	session->sideband.streams = &session->traced.streams;
	session->sideband.stacks = &session->stacks;
	session->sideband.remarks = &session->remarks;
	session->sideband.gaps = &session->gaps;
}

static int start_history(struct session *session)
{
	const struct session_options *options = &session->options;

	if (!options->call_depths && !itrace_options__need_history(&options->itrace))
		return 0;
	if (options->calls || options->call_chains)
		return error__set(
			session->error, -EINVAL,
			"--itrace: g, l and s cannot be exported; a database has each branch's call path instead");
	session->traced.history = history__new(&options->itrace);
	return session->traced.history ? 0 : -ENOMEM;
}

/* After perf's last snapshot, records go on but threads are no longer traced. */
static uint64_t traced_until(const struct session *session, const struct recording_info *info)
{
	const struct trace_format *format = &session->format;
	uint64_t time = 0;

	if (!format->has_time)
		return 0;
	if (!format->snapshots || recording__note(session->recording, NOTE_ENGINE))
		return END_OF_TIME;
	for (size_t i = 0; i < info->aux_queue_count; i++) {
		const struct aux_queue *queue = &info->aux_queues[i];

		time = max(time, tsc_clock__time(&format->config.clock,
						 queue->buffers[queue->count - 1].reference));
	}
	return time;
}

static int prepare(struct session *session)
{
	const struct recording_info *info = recording__info(session->recording);
	const struct session_options *options = &session->options;
	bool has_trace;
	int err;

	connect_parts(session);
	err = make_host(session, info);
	if (err)
		return err;
	err = trace_format__read(&session->format, session->recording, &options->itrace,
				 session->error);
	if (err)
		return err;
	session->format.config.syncs_for_code = recording__note(session->recording,
								NOTE_SYNCS_FOR_CODE);
	has_trace = session->format.type != AUXTRACE_NONE;
	session->stacks.traced_until = traced_until(session, info);
	session->machines.tracks_cpus = has_trace;
	session->output.trace_bytes_done = has_trace ? 0 : info->aux_size;

	err = thread_stacks__init(&session->stacks) ?: start_history(session);
	if (err)
		return err;
	err = trace_gaps__init(&session->gaps, session->recording, &session->format);
	if (err)
		return err;
	err = traced_samples__init(&session->traced, session->recording, options->jobs);
	if (err)
		return err;
	/* A branch trace has every call already, so probes would count them twice. */
	err = recorded_samples__init(&session->recorded, info, options->calls && !has_trace);
	session->sideband.probes = session->recorded.probes;
	return err;
}

int session__new(struct session **made, struct recording *recording,
		 const struct session_options *options, struct error *error)
{
	struct session *session = calloc(1, sizeof(*session));
	int err;

	if (!session)
		return -ENOMEM;
	session->recording = recording;
	session->options = *options;
	session->error = error;
	err = prepare(session);
	if (err)
		session__delete(session);
	else
		*made = session;
	return err;
}

void session__delete(struct session *session)
{
	if (!session)
		return;
	/* This comes first, because its workers may still be reading the machines. */
	traced_samples__free(&session->traced);
	history__delete(session->traced.history);
	trace_gaps__free(&session->gaps);
	trace_format__free(&session->format);
	thread_stacks__free(&session->stacks);
	remarks__free(&session->remarks);
	recorded_samples__free(&session->recorded);
	machines__free(&session->machines);
	jit_code__free(&session->jit);
	free(session);
}

/*
 * How far the trace may be decoded while the records before that are delivered. If records
 * come out of order, this is in the past, and so each of them stops the decoding.
 */
static uint64_t find_horizon(const struct session *session)
{
	const struct recording_info *info = recording__info(session->recording);
	uint64_t horizon = min(jit_code__next_time(&session->jit), END_OF_TIME - 1);

	if (!info->change_times || info->damage)
		return 0;
	if (session->changes_done < info->change_count)
		horizon = min(horizon, info->change_times[session->changes_done]);
	return horizon;
}

static int deliver_remark(struct session *session, const struct record *record)
{
	struct thread *thread = machine__thread(session->machines.host, record->pid, record->tid);

	return thread ? remarks__take_record(&session->remarks, thread, record) : -ENOMEM;
}

static int deliver_record(struct session *session, const struct record *record)
{
	struct session_sink *sink = session->output.sink;
	/* The items of a trace with no clock are at END_OF_TIME - 1. They follow every record. */
	uint64_t time = min(record->time, END_OF_TIME - 1);
	int err = jit_code__advance(&session->jit, time);

	if (err)
		return err;
	err = streams__deliver_until(&session->traced.streams, time, find_horizon(session));
	if (err)
		return err;
	err = thread_stacks__release_samples(&session->stacks);
	if (err)
		return err;
	session->time = max(session->time, record->time);
	if (record->kind == RECORD_SAMPLE)
		return recorded_samples__deliver(&session->recorded, record);
	if (record->kind == RECORD_REMARK)
		return deliver_remark(session, record);
	if (record__changes_machine(record)) {
		session->changes_done++;
		err = traced_samples__stop_decoding(&session->traced);
	}
	if (!err && sink->record)
		err = sink->record(sink, record);
	if (err)
		return err;
	err = sideband__apply(&session->sideband, record);
	if (session->traced.history &&
	    (record->kind == RECORD_EXIT || (record->kind == RECORD_COMM && record->comm.exec)))
		history__forget(session->traced.history, record->tid);
	return err;
}

static int deliver_records(struct session *session)
{
	for (uint64_t count = 1;; count++) {
		const struct record *record;
		int found = recording__next(session->recording, &record, session->error);
		int err;

		if (found <= 0)
			return found;
		err = interrupted() ? -EINTR : deliver_record(session, record);
		if (err)
			return err;
		if (count % RECORDS_PER_PROGRESS == 0)
			output__progress(&session->output);
	}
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
	crash->thread = machine__thread(session->machines.host,
					(int32_t)recording__note_number(recording, NOTE_CRASH_PID),
					(int32_t)recording__note_number(recording, NOTE_CRASH_TID));
	if (!crash->thread)
		return -ENOMEM;
	crash->at = thread__resolve(crash->thread, ADDRESS_ANY, crash->ip, NULL);
	return 0;
}

int session__deliver(struct session *session, struct session_sink *sink)
{
	int err;

	assert(!session->output.sink);
	session->output.sink = sink;
	err = deliver_records(session);
	if (err)
		return err;
	err = jit_code__advance(&session->jit, END_OF_TIME - 1);
	if (err)
		return err;
	err = traced_samples__end(&session->traced);
	if (err)
		return err;
	err = remarks__end(&session->remarks, session->time);
	if (err)
		return err;
	err = thread_stacks__end(&session->stacks, session->time);
	if (err)
		return err;
	err = probe_calls__end(session->recorded.probes);
	if (err)
		return err;
	err = find_crash(session);
	if (err)
		return err;
	return losses__finish(&session->losses, session->recording, &session->machines);
}

bool session__loss(const struct session *session, size_t index, struct loss *loss)
{
	if (index >= LOSS_KIND_COUNT)
		return false;
	*loss = (struct loss){ loss_kind__name(index), session->losses.counts[index] };
	return true;
}

const struct call_context *session__calls(const struct session *session)
{
	return &session->stacks.context;
}

const struct executed *session__executed(const struct session *session)
{
	return &session->traced.counts.executed;
}

const struct crash *session__crash(const struct session *session)
{
	return session->crash.thread ? &session->crash : NULL;
}

size_t session__call_depth(const struct session *session, const struct thread *thread)
{
	return session->traced.history ? history__depth(session->traced.history, thread) : 0;
}

const struct thread *session__find_thread(struct session *session, const struct record *record,
					  int32_t tid)
{
	struct machine *machine = machines__of_record(&session->machines, record);

	return machine ? machine__find_thread(machine, tid) : NULL;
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
	const struct recording_info *info = recording__info(session->recording);

	if (index < info->event_count)
		return info->events[index];
	index -= info->event_count;
	return index < session->format.event_count ? &session->format.events[index] : NULL;
}
