/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a recording's branch trace was made, and the events that decoding it gives. */
#pragma once

#include "decode/trace.h"
#include "session/session.h"

enum made_event {
	EVENT_BRANCHES,
	EVENT_INSTRUCTIONS,
	EVENT_TRANSACTIONS,
	EVENT_SYNTH, /* plus an enum synth_config */
	MADE_EVENT_COUNT = EVENT_SYNTH + SYNTH_PSB + 1,
};

struct trace_format {
	enum auxtrace_type type; /* AUXTRACE_NONE if there is nothing for us to decode */
	struct trace_config config;
	bool snapshots;
	bool follows_switches; /* a CPU's trace is that of the thread last switched in */
	bool has_time; /* its samples do */

	struct event events[MADE_EVENT_COUNT]; /* the wanted ones, densely */
	size_t event_count;
	const struct event *by_kind[MADE_EVENT_COUNT]; /* NULL if not wanted */
};

int trace_format__read(struct trace_format *format, const struct recording_info *info,
		       const struct itrace_options *itrace, struct error *error);
