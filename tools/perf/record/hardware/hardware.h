/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records with the installed "perf record": trace hardware, and any other event of the kernel. */
#pragma once

#include "record/launch/options.h"
#include "record/launch/trace_event.h"

/* The trial: records "true" with @event. Fails, and says why, if that yields no trace. */
int hardware__try(const struct trace_event *event, struct error *why);
/* @event is the branch trace among the options' events, if there is one. */
int hardware__record(const struct record_options *options, const struct trace_event *event,
		     int *status, struct error *error);
