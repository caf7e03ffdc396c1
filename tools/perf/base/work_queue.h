/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Hands jobs from one thread, the owner, to worker threads, first in, first out.
 * Only the owner calls these functions.
 *
 * Workers start when there is work for them. With no worker, because none was
 * asked for or none could start, the owner does each job when it waits for it.
 * So callers need no second code path for a single thread.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

/* Embed one in the job's own structure. All zeros is a job that is not submitted. */
struct job {
	enum { JOB_IDLE, JOB_QUEUED, JOB_RUNNING } state; /* guarded by the queue's lock */
	TAILQ_ENTRY(job) link; /* valid while it is queued */
};

struct work_queue_options {
	/* @worker is 0 on the owner's thread, and from 1 to @workers on the others. */
	void (*work)(void *context, struct job *job, size_t worker);
	void *context;
	size_t workers; /* the most that may start */
	/* Waking a thread is costly for small jobs: let it sleep until this many are queued. */
	size_t wake_at;
	int niceness; /* added to the workers' own */
};

struct work_queue;

/* NULL when out of memory. */
struct work_queue *work_queue__new(const struct work_queue_options *options);
/* Waits for the jobs that are running, and drops those that have not begun. */
void work_queue__delete(struct work_queue *queue);

/* The job must stay where it is until it is done, or the queue is deleted. */
void work_queue__submit(struct work_queue *queue, struct job *job);
/* Returns once @job is done, or at once if it is not submitted. Jobs begin in their order. */
void work_queue__wait(struct work_queue *queue, struct job *job);
/* The same for jobs whose order is free: if no worker has begun @job, the owner does it now. */
void work_queue__finish(struct work_queue *queue, struct job *job);
/* The same, but if a worker has the job and others are queued, first does one of those. */
void work_queue__help_until(struct work_queue *queue, struct job *job);
/* Whether @job is queued or running. */
bool work_queue__is_pending(struct work_queue *queue, const struct job *job);
