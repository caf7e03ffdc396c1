/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sizes of perf's rings. Each CPU, or with --per-thread each thread, gets a data ring for
 * records and an AUX ring for the trace. They are locked memory, so an ordinary user has a
 * budget: kernel.perf_event_mlock_kb for each online CPU, and RLIMIT_MEMLOCK on top of that.
 */
#pragma once

#include "record/launch/options.h"
#include "record/launch/trace_event.h"

#define AUX_PAGES_MIN 4

/* In pages. Each is a power of two, or all are 0 to leave the sizes to perf and the user's -m. */
struct ring_sizes {
	uint64_t data, aux;
	uint64_t
		budgeted_aux; /* what the budget allows; the trial may have lowered @aux below it */
};

/* Whether perf is to keep a ring for each thread. */
bool rings__are_per_thread(const struct record_options *options, const struct trace_event *event);
/* As much as @options need, or the most that the budget allows. */
struct ring_sizes rings__choose(const struct record_options *options,
				const struct trace_event *event);
/* Warns, and names the limit, if the rings may not hold the branches that --last asks for. */
void rings__warn_if_short(const struct ring_sizes *sizes, const struct record_options *options,
			  const struct trace_event *event);
