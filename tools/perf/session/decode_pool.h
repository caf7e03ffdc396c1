/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Worker threads that decode chunks of a trace while earlier ones are being delivered. */
#pragma once

#include "base/work_queue.h"
#include "session/aux_source.h"

/* A decoder with its source. From its submission until it is finished, only the pool may touch it. */
struct decode_job {
	struct job job;
	LIST_ENTRY(decode_job) submitted; /* valid if is_submitted */
	bool is_submitted;

	struct aux_source source;
	struct trace_decoder *decoder;
	const struct thread *thread; /* the traced one, whose address space holds the code */
	uint64_t horizon;
	/* Unless this is 0, output is dropped up to this many bytes of the trace: see segments.c. */
	uint64_t warm_up_end;

	/* The outcome. */
	struct trace_chunk chunk;
	struct decoder_state
		warm_state; /* at warm_up_end; empty if the decoder did not get there */
	int err;
};

struct decode_pool {
	struct code_cache code;
	struct edge_table edges;
	struct work_queue *queue;
	LIST_HEAD(, decode_job) submitted; /* and not yet finished */
	size_t worker_count; /* besides the caller's thread */
	struct workspace
		*workspaces; /* the caller's, then each worker's; set up at their first job */
};

int decode_pool__init(struct decode_pool *pool, size_t worker_count);
/* Waits for the jobs that have begun, and drops the rest. */
void decode_pool__free(struct decode_pool *pool);

/* Fills the job's chunk at once, on the caller's thread. */
void decode_pool__decode(struct decode_pool *pool, struct decode_job *job);
void decode_pool__submit(struct decode_pool *pool, struct decode_job *job);
bool decode_pool__is_done(struct decode_pool *pool, const struct decode_job *job);
/* Waits for the job, if it was submitted, or does it here if no worker has begun it. */
void decode_pool__finish(struct decode_pool *pool, struct decode_job *job);
void decode_pool__finish_all(struct decode_pool *pool);
