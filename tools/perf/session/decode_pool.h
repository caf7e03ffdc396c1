/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Threads that fill chunks of a trace ahead of the one that delivers them. */
#pragma once

#include <pthread.h>

#include "decode/trace.h"

struct decode_job {
	struct trace_decoder *decoder;
	const struct thread *thread;
	uint64_t horizon;
	struct trace_chunk chunk;
	int result;
	enum { JOB_DONE, JOB_QUEUED, JOB_RUNNING } state;
	struct decode_job *next;
};

struct decode_worker {
	struct decode_pool *pool;
	struct code_view view;
	pthread_t thread;
};

struct decode_pool {
	struct code_cache code;
	struct code_view view; /* the caller's */
	struct decode_worker *workers;
	size_t worker_count, started;

	pthread_mutex_t lock;
	pthread_cond_t queued, done;
	struct decode_job *queue;
	bool stopping;
};

/* Workers start when there is work for them. */
int decode_pool__init(struct decode_pool *pool, size_t worker_count);
/* Waits for the jobs that are running, and drops the rest. */
void decode_pool__free(struct decode_pool *pool);

void decode_pool__submit(struct decode_pool *pool, struct decode_job *job);
/* Runs a job that was not submitted. */
void decode_pool__run(struct decode_pool *pool, struct decode_job *job);
/* Waits for a submitted job, or runs it here if no worker has taken it yet. */
void decode_pool__finish(struct decode_pool *pool, struct decode_job *job);
