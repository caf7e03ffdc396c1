// SPDX-License-Identifier: GPL-2.0-or-later
#include "python/events.h"

#include "python/handler.h"
#include "python/sample_dict.h"
#include "python/tracepoints.h"

#define AUXTRACE_ERROR_ITRACE 1
/* The machine_pid and vcpu arguments that perf passes for an event of no known guest. */
#define NO_GUEST 0, -1

static int send_sample(struct session_sink *sink, const struct sample *sample)
{
	struct event_sink *events = container_of(sink, struct event_sink, sink);
	struct script *script = events->script;
	int err = 0;

	if (!selection__take(script->options.selection, sample))
		return 0;
	script->sample = sample;
	if (sample->tracepoint)
		err = tracepoint_handlers__call(events->tracepoints, sample);
	else if (events->process_event)
		err = script__call(script, events->process_event,
				   Py_BuildValue("(N)", sample__to_dict(sample, &script->options)));
	script->sample = NULL;
	return err;
}

static int32_t pid_of(const struct thread *thread)
{
	return thread ? thread->pid : NO_PID;
}

static int32_t tid_of(const struct thread *thread)
{
	return thread ? thread->tid : NO_PID;
}

static int send_switch(struct session_sink *sink, const struct context_switch *event)
{
	struct event_sink *events = container_of(sink, struct event_sink, sink);

	if (!selection__has_cpu(events->script->options.selection, event->cpu))
		return 0;
	return script__call(
		events->script, events->context_switch,
		Py_BuildValue("(KiiiiiiNNii)", event->time, event->cpu, pid_of(event->thread),
			      tid_of(event->thread), pid_of(event->other), tid_of(event->other),
			      event->thread ? event->thread->machine->pid : HOST_PID,
			      PyBool_FromLong(event->out),
			      PyBool_FromLong(event->out && event->preempted), NO_GUEST));
}

static int send_error(struct session_sink *sink, const struct trace_error *error)
{
	struct event_sink *events = container_of(sink, struct event_sink, sink);

	if (!error->code)
		return 0;
	return script__call(events->script, events->auxtrace_error,
			    Py_BuildValue("(iiiiiKKsiii)", AUXTRACE_ERROR_ITRACE, error->code,
					  error->cpu, pid_of(error->thread), tid_of(error->thread),
					  error->ip, error->time, error->message,
					  PERF_RECORD_MISC_CPUMODE_UNKNOWN, NO_GUEST));
}

static int send_record(struct session_sink *sink, const struct record *record)
{
	struct event_sink *events = container_of(sink, struct event_sink, sink);
	PyObject *handler = NULL;

	if (record->kind == RECORD_THROTTLE)
		handler = events->throttle;
	else if (record->kind == RECORD_UNTHROTTLE)
		handler = events->unthrottle;
	if (!handler)
		return 0;
	return script__call(events->script, handler,
			    Py_BuildValue("(KKKiii)", record->time, record->throttle.id,
					  record->throttle.stream_id, record->cpu, record->pid,
					  record->tid));
}

static void send_progress(struct session_sink *sink, double done)
{
	const struct script *script = container_of(sink, struct event_sink, sink)->script;

	/* Only an export shows progress: other scripts print as they go. */
	if (script->exports && script->options.progress->progress)
		script->options.progress->progress(script->options.progress, done);
}

int event_sink__open(struct event_sink *events, struct script *script, bool samples_are_rows)
{
	bool has_tracepoints = false;

	*events = (struct event_sink){
		.script = script,
		.tracepoints = tracepoint_handlers__new(script, samples_are_rows),
		.auxtrace_error = script__handler(script, "auxtrace_error"),
		.throttle = script__handler(script, "throttle"),
		.unthrottle = script__handler(script, "unthrottle"),
	};
	if (!script->exports) {
		events->process_event = script__handler(script, "process_event");
		events->context_switch = script__handler(script, "context_switch");
	}
	for (size_t i = 0; i < script->options.input->event_count; i++)
		has_tracepoints |= script->options.input->events[i]->attr.type ==
				   PERF_TYPE_TRACEPOINT;
	events->sink = (struct session_sink){
		.sample = events->process_event || has_tracepoints ? send_sample : NULL,
		.context_switch = events->context_switch ? send_switch : NULL,
		.error = events->auxtrace_error ? send_error : NULL,
		.record = send_record,
		.progress = send_progress,
	};
	return events->tracepoints ? 0 : -ENOMEM;
}

void event_sink__close(struct event_sink *events)
{
	tracepoint_handlers__delete(events->tracepoints);
	Py_XDECREF(events->process_event);
	Py_XDECREF(events->context_switch);
	Py_XDECREF(events->auxtrace_error);
	Py_XDECREF(events->throttle);
	Py_XDECREF(events->unthrottle);
}

int events__deliver(struct script *script, struct session *session)
{
	struct event_sink events;
	int err = event_sink__open(&events, script, false);

	if (!err)
		err = session__deliver(session, &events.sink);
	event_sink__close(&events);
	return err;
}
