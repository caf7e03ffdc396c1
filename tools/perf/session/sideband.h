/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * "Sideband" is perf's word for the records that are not samples. They change
 * threads and address spaces, or tell of a loss.
 */
#pragma once

#include "session/jit_code.h"
#include "session/losses.h"
#include "session/probe_calls.h"
#include "session/remarks.h"
#include "session/streams.h"
#include "session/trace_gaps.h"

/* The parts of the session that a record can affect. All are borrowed. */
struct sideband {
	struct output *output;
	struct losses *losses;
	struct machines *machines;
	struct streams *streams;
	struct thread_stacks *stacks;
	struct remarks *remarks;
	struct trace_gaps *gaps;
	struct jit_code *jit;
	struct probe_calls *probes; /* may be NULL */
};

int sideband__apply(const struct sideband *sideband, const struct record *record);
