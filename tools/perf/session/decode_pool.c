// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/decode_pool.h"

#include <stdlib.h>

#include "base/worker.h"

static void run_job(struct decode_job *job, struct code_view *view)
{
	code_view__look_at(view, job->thread);
	job->chunk.count = 0;
	job->result = job->decoder->decode(job->decoder, view, job->horizon, &job->chunk);
}

static void *work(void *argument)
{
	struct decode_worker *worker = argument;
	struct decode_pool *pool = worker->pool;

	pthread_mutex_lock(&pool->lock);
	while (!pool->stopping) {
		struct decode_job *job = pool->queue;

		if (!job) {
			pthread_cond_wait(&pool->queued, &pool->lock);
			continue;
		}
		pool->queue = job->next;
		job->state = JOB_RUNNING;
		pthread_mutex_unlock(&pool->lock);
		run_job(job, &worker->view);
		pthread_mutex_lock(&pool->lock);
		job->state = JOB_DONE;
		pthread_cond_signal(&pool->done);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

/* If this fails, decode_pool__finish() does the work. */
static void start_worker(struct decode_pool *pool)
{
	struct decode_worker *worker = &pool->workers[pool->started];

	worker->pool = pool;
	if (code_view__init(&worker->view, &pool->code) ||
	    !worker__start(&worker->thread, work, worker)) {
		code_view__free(&worker->view);
		pool->worker_count = pool->started;
		return;
	}
	pool->started++;
}

int decode_pool__init(struct decode_pool *pool, size_t worker_count)
{
	*pool = (struct decode_pool){ .workers = calloc(worker_count + 1, sizeof(*pool->workers)),
				      .worker_count = worker_count,
				      .lock = PTHREAD_MUTEX_INITIALIZER,
				      .queued = PTHREAD_COND_INITIALIZER,
				      .done = PTHREAD_COND_INITIALIZER };
	code_cache__init(&pool->code);
	return pool->workers ? code_view__init(&pool->view, &pool->code) : -ENOMEM;
}

void decode_pool__free(struct decode_pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool->stopping = true;
	pthread_cond_broadcast(&pool->queued);
	pthread_mutex_unlock(&pool->lock);
	for (size_t i = 0; i < pool->started; i++) {
		pthread_join(pool->workers[i].thread, NULL);
		code_view__free(&pool->workers[i].view);
	}
	free(pool->workers);
	code_view__free(&pool->view);
	code_cache__free(&pool->code);
}

/* The link that points to @job, or the queue's last. */
static struct decode_job **find_link(struct decode_pool *pool, const struct decode_job *job)
{
	struct decode_job **link = &pool->queue;

	while (*link && *link != job)
		link = &(*link)->next;
	return link;
}

void decode_pool__submit(struct decode_pool *pool, struct decode_job *job)
{
	bool short_of_workers;

	pthread_mutex_lock(&pool->lock);
	short_of_workers = pool->queue || !pool->started;
	job->state = JOB_QUEUED;
	job->next = NULL;
	*find_link(pool, NULL) = job;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_signal(&pool->queued);
	if (short_of_workers && pool->started < pool->worker_count)
		start_worker(pool);
}

void decode_pool__run(struct decode_pool *pool, struct decode_job *job)
{
	run_job(job, &pool->view);
}

void decode_pool__finish(struct decode_pool *pool, struct decode_job *job)
{
	bool untouched;

	pthread_mutex_lock(&pool->lock);
	untouched = job->state == JOB_QUEUED;
	if (untouched) {
		*find_link(pool, job) = job->next;
		job->state = JOB_DONE;
	}
	while (job->state != JOB_DONE)
		pthread_cond_wait(&pool->done, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
	if (untouched)
		decode_pool__run(pool, job);
}
