/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sends events to process_event() and the other handlers that take them one by one. */
#pragma once

#include "python/state.h"

/* An export script has one of these too, for the events that are not rows. */
struct event_sink {
	struct session_sink sink;
	struct script *script;
	struct tracepoint_handlers *tracepoints;
	/* Each is NULL if the script does not define it, or gets rows in its place. */
	PyObject *process_event, *context_switch, *auxtrace_error, *throttle, *unthrottle;
};

/*
 * With @samples_are_rows, every sample reaches the handler of the samples table, so none goes to
 * trace_unhandled(). Close the sink even if this fails.
 */
int event_sink__open(struct event_sink *events, struct script *script, bool samples_are_rows);
void event_sink__close(struct event_sink *events);

int events__deliver(struct script *script, struct session *session);
