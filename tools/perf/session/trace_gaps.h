/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A CPU's trace holds many threads, so a gap in it concerns every thread that was on
 * that CPU meanwhile, wherever the thread goes on. The same holds for the time before
 * a snapshot starts. This finds those threads, and warns their call stacks.
 */
#pragma once

#include "session/thread_stacks.h"
#include "session/trace_format.h"

struct trace_gaps {
	/* The session sets these before trace_gaps__init(). */
	struct thread_stacks *stacks;
	struct machines *machines;

	struct hash missing; /* (cpu, 0) -> enum gap_certainty, while that CPU's trace is missing */
};

int trace_gaps__init(struct trace_gaps *gaps, const struct recording *recording,
		     const struct trace_format *format);
void trace_gaps__free(struct trace_gaps *gaps);

/* The trace of @cpu, which may be NO_CPU, is missing from here on. */
int trace_gaps__open(struct trace_gaps *gaps, int32_t cpu);
/* A "trace begin" branch shows that it is there again. */
void trace_gaps__close(struct trace_gaps *gaps, int32_t cpu);
