/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * While a call stack reads ahead (see calls/call_stack.h), its branches have only
 * provisional call paths. Their samples wait here for the final ones. So do those
 * of other threads, because samples are delivered in order.
 */
#pragma once

#include "calls/call_stack.h"
#include "decode/trace.h"
#include "session/output.h"

/* A sample, with copies of what it points to. */
struct held_sample {
	struct sample sample;
	struct sample_fields fields;
	struct synth_raw raw; /* valid if fields.raw is not NULL */
};

struct held_samples {
	VECTOR(struct held_sample) samples; /* their ids are consecutive */
	const struct call_stack *awaited; /* the one that reads ahead; NULL if nothing is held */
};

/* Holds a sample of a branch trace, and delivers them all once the wait is over. */
int held_samples__add(struct held_samples *held, struct output *output,
		      const struct sample *sample);
void held_samples__correct_path(struct held_samples *held, uint64_t id, uint64_t ip,
				const struct call_path *path);
/* Delivers them with the paths that they have. */
int held_samples__release(struct held_samples *held, struct output *output);
