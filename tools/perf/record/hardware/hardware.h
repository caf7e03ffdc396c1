/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whatever needs the kernel's PMUs is recorded by the installed "perf record". */
#pragma once

#include "record/launch/options.h"
#include "record/launch/trace_event.h"

/* Tries @event on a small program. Fails, and says why, if no trace comes of it. */
int hardware__probe(const struct trace_event *event, struct error *why);
/* @event is the branch trace among the options' events, if there is one. */
int hardware__record(const struct record_options *options, const struct trace_event *event,
		     int *status, struct error *error);
