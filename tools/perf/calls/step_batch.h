/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A step is one branch that is an edge (see machine/edge.h), with the call path that
 * took it. A batch holds consecutive steps of one thread, and the calls that ended
 * meanwhile, so that whoever takes them is called once for thousands of branches.
 */
#pragma once

#include "base/outline.h"
#include "calls/call_tree.h"
#include "calls/segment.h"
#include "machine/edge.h"

#define BATCH_STEPS 4096
#define BATCH_ENDED_CALLS 1024

#define STEP_MARK_SHIFT 28

struct step {
	uint32_t edge; /* its number, and from bit STEP_MARK_SHIFT up an enum step_mark */
	uint32_t path; /* its id; 0 if calls are not followed */
};

static inline uint32_t step__edge(struct step step)
{
	return step.edge & ((1U << STEP_MARK_SHIFT) - 1);
}

/* An enum step_mark. */
static inline uint8_t step__mark(struct step step)
{
	return step.edge >> STEP_MARK_SHIFT;
}

struct step_batch {
	size_t count, tick_count, call_count, segment_count;
	bool keeps_calls; /* if false, call_count stays 0 */
	bool implies_calls; /* see segment.h. If false, segment_count stays 0 */
	struct step steps[BATCH_STEPS];
	/* A tick's index is that of the first step with its time. The first tick's is 0. */
	struct tick ticks[BATCH_STEPS + 1];
	struct call calls[BATCH_ENDED_CALLS]; /* in the order in which they ended */
	struct segment segments[BATCH_STEPS / 2 + 1]; /* an implied call takes two steps */
};

/*
 * How many more steps fit, in a batch whose first is the sample @first_id. A batch ends at each point
 * of the outline, so that no call that is open there is implied.
 */
static inline size_t step_batch__room(const struct step_batch *batch, uint64_t first_id)
{
	_Static_assert(OUTLINE_FINE_SAMPLES <= BATCH_STEPS, "a batch reaches the next point");
	return OUTLINE_FINE_SAMPLES - first_id % OUTLINE_FINE_SAMPLES - batch->count;
}

/* Takes back a tick that has no step, where the batch has @count steps. */
static inline void step_batch__drop_unused_tick(struct step_batch *batch, size_t count)
{
	if (batch->tick_count && batch->ticks[batch->tick_count - 1].index == count)
		batch->tick_count--;
}

/* Gives the time and cycles of the step that will be added at @index. */
static inline void step_batch__set_time(struct step_batch *batch, size_t index, uint64_t time,
					uint32_t cycles)
{
	step_batch__drop_unused_tick(batch, index);
	if (cycles || !batch->tick_count || batch->ticks[batch->tick_count - 1].time != time)
		batch->ticks[batch->tick_count++] = (struct tick){ time, cycles, index };
}
