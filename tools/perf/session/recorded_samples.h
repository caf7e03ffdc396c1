/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Resolves the samples that the kernel wrote, and adds their periods to the call tree. */
#pragma once

#include "session/call_chain.h"
#include "session/losses.h"
#include "session/marker.h"
#include "session/probe_calls.h"
#include "session/remarks.h"
#include "session/trace_format.h"

struct recorded_samples {
	/* The session sets these before recorded_samples__init(). */
	struct output *output;
	struct losses *losses;
	struct machines *machines;
	const struct trace_format *format;
	struct thread_stacks *stacks;
	struct remarks *remarks;
	struct call_context *calls; /* NULL if samples need no call path */
	bool paths_from_chains; /* otherwise a path is just the sample's own function */

	struct tracepoints *tracepoints;
	struct marker_reader markers;
	struct probe_calls *probes; /* NULL unless calls come from return probes */
	bool is_x86_64; /* the recording is from such a machine, so we can unwind its stacks */
	struct call_chain chain;
};

/* With @probe_calls, pairs of entry and return probes become calls. */
int recorded_samples__init(struct recorded_samples *recorded, const struct recording_info *info,
			   bool probe_calls);
void recorded_samples__free(struct recorded_samples *recorded);

int recorded_samples__deliver(struct recorded_samples *recorded, const struct record *record);
