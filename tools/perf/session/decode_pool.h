/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Worker threads that decode the next chunk of a trace while the last is being delivered. */
#pragma once

#include "base/work_queue.h"
#include "decode/trace.h"

/* Decodes one chunk. From its submission until it is finished, only the pool may touch it. */
struct decode_job {
	struct job job;
	struct trace_decoder *decoder;
	const struct thread *thread; /* the traced one, whose address space holds the code */
	uint64_t horizon;

	/* The outcome. */
	struct trace_chunk chunk;
	int err;
};

struct decode_pool {
	struct code_cache code;
	struct work_queue *queue;
	size_t worker_count; /* besides the caller's thread */
	struct code_view *views; /* the caller's, then each worker's; set up at their first job */
};

int decode_pool__init(struct decode_pool *pool, size_t worker_count);
/* Waits for the jobs that have begun, and drops the rest. */
void decode_pool__free(struct decode_pool *pool);

/* Does a job at once, on the caller's thread. */
void decode_pool__decode(struct decode_pool *pool, struct decode_job *job);
void decode_pool__submit(struct decode_pool *pool, struct decode_job *job);
/* Waits for a submitted job, or does it here if no worker has begun it. */
void decode_pool__finish(struct decode_pool *pool, struct decode_job *job);
