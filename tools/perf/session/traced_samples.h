/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the chunks of a branch trace (see decode/chunk.h) into samples, calls and errors. */
#pragma once

#include "session/edge_counts.h"
#include "session/history.h"
#include "session/streams.h"
#include "session/trace_gaps.h"

struct traced_thread {
	uint64_t insns, cycles; /* since its last branch sample; --itrace may leave branches out */
	uint64_t transaction_cycles; /* since its last transaction began */
};

struct traced_samples {
	/* The session sets these before traced_samples__init(). */
	struct output *output;
	struct losses *losses;
	struct machines *machines;
	const struct trace_format *format;
	const struct itrace_options *itrace;
	struct thread_stacks *stacks;
	struct trace_gaps *gaps;
	bool follows_calls;
	struct history
		*history; /* NULL unless --itrace needs it, and then @follows_calls is false */

	struct streams streams; /* streams__deliver_until() drives all the rest */
	struct stream_sink stream_sink;
	struct edge_counts counts;
	VECTOR(struct traced_thread) threads; /* by a host thread's index */
};

int traced_samples__init(struct traced_samples *traced, const struct recording *recording,
			 unsigned int jobs);
void traced_samples__free(struct traced_samples *traced);

/* Due before a record changes maps or threads. */
int traced_samples__stop_decoding(struct traced_samples *traced);
/* Delivers the rest of the trace. Only then are the call tree and the executed ranges complete. */
int traced_samples__end(struct traced_samples *traced);
