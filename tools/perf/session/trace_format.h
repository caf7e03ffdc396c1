/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a recording's branch trace was made, and the events that decoding it gives. */
#pragma once

#include "data/read/recording.h"
#include "decode/trace.h"
#include "session/itrace.h"

/* The events that are synthesized from a trace. */
enum trace_event {
	EVENT_BRANCHES,
	EVENT_INSTRUCTIONS,
	EVENT_TRANSACTIONS,
	EVENT_SYNTH, /* plus an enum synth_config */
	TRACE_EVENT_COUNT = EVENT_SYNTH + SYNTH_PSB + 1,
};

struct trace_format {
	enum auxtrace_type type; /* AUXTRACE_NONE if there is nothing for us to decode */
	struct trace_config config;
	bool snapshots; /* its buffers are copies of a ring, which may overlap or leave gaps */
	bool follows_switches; /* a CPU's trace is that of the thread last switched in */
	bool misses_new_threads; /* it is of the threads that perf began with, and no others */
	bool has_time; /* it has timestamps, so its samples have times */

	struct event
		events[TRACE_EVENT_COUNT]; /* the first @event_count are those that are wanted */
	size_t event_count;
	const struct event *by_kind[TRACE_EVENT_COUNT]; /* NULL if not wanted */
};

int trace_format__read(struct trace_format *format, const struct recording *recording,
		       const struct itrace_options *itrace, struct error *error);
void trace_format__free(struct trace_format *format);
