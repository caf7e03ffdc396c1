/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * While a call stack reads ahead (see calls/call_stack.h), its samples have only
 * provisional call paths. They wait in this queue for the final ones. So do all
 * later samples, of any thread, because samples are delivered in order.
 */
#pragma once

#include "calls/call_stack.h"
#include "session/output.h"

struct held_sample {
	struct sample sample; /* what it points to is in @copies, or lasts as long as the session */
	const struct marker *marker; /* likewise; NULL if the sample is no marker */
	void *copies; /* may be NULL */
	struct call_stack *awaited; /* that is to give its final path; NULL once it has one */
	struct comm *comm, *exec_comm; /* of its thread and its process, at the sample's time */
};

/* All zeros is an empty queue. */
struct held_samples {
	VECTOR(struct held_sample) samples; /* their ids are consecutive */
	size_t first; /* those before this index have been delivered */
};

static inline size_t held_samples__count(const struct held_samples *held)
{
	return held->samples.count - held->first;
}

/* The stack that the oldest sample waits for, or NULL. The queue must not be empty. */
static inline struct call_stack *held_samples__awaited(const struct held_samples *held)
{
	return held->samples.items[held->first].awaited;
}

void held_samples__free(struct held_samples *held);

/* @marker and @awaited may be NULL. */
int held_samples__add(struct held_samples *held, const struct sample *sample,
		      const struct marker *marker, struct call_stack *awaited);
/* Does nothing unless the sample with that id waits for @calls. */
void held_samples__correct_path(struct held_samples *held, const struct call_stack *calls,
				uint64_t id, const struct call_path *path);
/* Delivers the samples up to the first that still waits. */
int held_samples__release(struct held_samples *held, struct output *output);
