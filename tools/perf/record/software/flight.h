/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The flight recorder: the newest trace of each thread, and the records that it needs. */
#pragma once

#include "data/write/writer.h"

/* Of threads that have ended, only this many keep their trace. */
#define FLIGHT_ENDED_THREADS 1024

struct flight;

/* A piece of one thread's trace. */
struct encoded_chunk {
	uint32_t queue; /* the AUX queue of its thread */
	struct aux_buffer buffer;
	uint64_t start_time, end_time;
	uint64_t branches; /* taken ones */
	bool continues; /* a decoder cannot start at it, so it goes with the chunk before it */
	const void *bytes; /* buffer.size of them */
};

int flight__new(struct flight **created, uint64_t branches_per_thread);
void flight__free(struct flight *flight);

/* These copy what they keep. A thread lasts from its ITRACE_START to its EXIT. */
int flight__record(struct flight *flight, const struct record *record);
int flight__trace(struct flight *flight, const struct encoded_chunk *chunk);
/* The end of the newest trace that a living thread's ring has dropped, or 0. */
uint64_t flight__lost_until(const struct flight *flight, int32_t tid);
/* Forgets records that no trace needs any more. Cut every encoder first. */
int flight__prune(struct flight *flight);
/* Moves one thread's ring to @writer, with the records that it needs. */
int flight__drain_thread(struct flight *flight, struct writer *writer, int32_t tid);
/* Moves everything else: all rings but those that the above has drained since the last call. */
int flight__drain(struct flight *flight, struct writer *writer);
