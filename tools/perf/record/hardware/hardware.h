/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records with the installed "perf record": trace hardware, and any other event of the kernel. */
#pragma once

#include "record/hardware/kernel_markers.h"
#include "record/hardware/rings.h"

/* @event is the branch trace among the options' events, if there is one. */
int hardware__record(const struct record_options *options, const struct trace_event *event,
		     const struct ring_sizes *sizes, const struct kernel_markers *markers,
		     int *status, struct error *error);
