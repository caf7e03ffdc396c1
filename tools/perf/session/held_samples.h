/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * After an ambiguous jump, a call stack reads on before it can say where the
 * branches belong. Their samples wait here, in order, for their call paths.
 */
#pragma once

#include "calls/call_stack.h"
#include "decode/trace.h"
#include "session/session.h"

struct held_sample {
	struct sample sample;
	struct sample_fields fields;
	struct synth_raw raw;
};

struct held_samples {
	VECTOR(struct held_sample) samples;
	const struct call_stack *awaited; /* NULL while nothing is held */
};

/* Holds a sample of a branch trace, and releases them all once the wait is over. */
int held_samples__add(struct held_samples *held, struct session_sink *sink,
		      const struct sample *sample);
void held_samples__place(struct held_samples *held, uint64_t id, uint64_t ip,
			 const struct call_path *path);
/* Delivers them as they are. Due before any record takes effect. */
int held_samples__release(struct held_samples *held, struct session_sink *sink);
