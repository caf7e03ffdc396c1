// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/work_queue.h"

#include <assert.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define OWNER 0

struct worker {
	struct work_queue *queue;
	pthread_t thread;
};

struct work_queue {
	struct work_queue_options options;
	size_t started; /* the workers that have a thread; only the owner uses this */

	pthread_mutex_t lock; /* guards the fields below, and each job's state */
	pthread_cond_t has_jobs, awaited_is_done;
	TAILQ_HEAD(job_list, job) jobs; /* those that have not begun */
	size_t queued; /* the length of @jobs */
	const struct job *awaited; /* the job for which the owner sleeps, or NULL */
	bool stopping;

	struct worker workers[];
};

/* Called with the lock held, which it lets go while it works. */
static void do_job(struct work_queue *queue, struct job *job, size_t worker)
{
	assert(job->state == JOB_QUEUED);
	TAILQ_REMOVE(&queue->jobs, job, link);
	queue->queued--;
	job->state = JOB_RUNNING;
	pthread_mutex_unlock(&queue->lock);
	queue->options.work(queue->options.context, job, worker);
	pthread_mutex_lock(&queue->lock);
	job->state = JOB_IDLE;
	if (job == queue->awaited)
		pthread_cond_signal(&queue->awaited_is_done);
}

static void *worker__main(void *argument)
{
	struct worker *worker = argument;
	struct work_queue *queue = worker->queue;

	if (queue->options.niceness)
		setpriority(PRIO_PROCESS, gettid(),
			    getpriority(PRIO_PROCESS, gettid()) + queue->options.niceness);
	pthread_mutex_lock(&queue->lock);
	while (!queue->stopping) {
		if (queue->queued)
			do_job(queue, TAILQ_FIRST(&queue->jobs), worker - queue->workers + 1);
		else
			pthread_cond_wait(&queue->has_jobs, &queue->lock);
	}
	pthread_mutex_unlock(&queue->lock);
	return NULL;
}

/*
 * The scheduler likes to wake a thread on its waker's core, which makes a
 * pipeline take turns on one core while another is idle.
 */
static void keep_off_this_core(pthread_t thread)
{
	int core = sched_getcpu();
	cpu_set_t cores;

	if (core < 0 || sched_getaffinity(getpid(), sizeof(cores), &cores) || CPU_COUNT(&cores) < 2)
		return;
	CPU_CLR(core, &cores);
	pthread_setaffinity_np(thread, sizeof(cores), &cores);
}

/* A worker blocks all signals, so that they interrupt the owner's blocked reads. */
static void start_worker(struct work_queue *queue)
{
	struct worker *worker = &queue->workers[queue->started];
	sigset_t all, before;
	int err;

	worker->queue = queue;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	err = -pthread_create(&worker->thread, NULL, worker__main, worker);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (err)
		return;
	/* A worker of low priority should use whichever core is idle. */
	if (!queue->options.niceness)
		keep_off_this_core(worker->thread);
	queue->started++;
}

struct work_queue *work_queue__new(const struct work_queue_options *options)
{
	struct work_queue *queue =
		calloc(1, sizeof(*queue) + options->workers * sizeof(struct worker));

	if (!queue)
		return NULL;
	queue->options = *options;
	pthread_mutex_init(&queue->lock, NULL);
	pthread_cond_init(&queue->has_jobs, NULL);
	pthread_cond_init(&queue->awaited_is_done, NULL);
	TAILQ_INIT(&queue->jobs);
	return queue;
}

void work_queue__delete(struct work_queue *queue)
{
	if (!queue)
		return;
	pthread_mutex_lock(&queue->lock);
	queue->stopping = true;
	pthread_cond_broadcast(&queue->has_jobs);
	pthread_mutex_unlock(&queue->lock);
	for (size_t i = 0; i < queue->started; i++)
		pthread_join(queue->workers[i].thread, NULL);
	pthread_cond_destroy(&queue->awaited_is_done);
	pthread_cond_destroy(&queue->has_jobs);
	pthread_mutex_destroy(&queue->lock);
	free(queue);
}

void work_queue__submit(struct work_queue *queue, struct job *job)
{
	size_t queued;

	pthread_mutex_lock(&queue->lock);
	assert(job->state == JOB_IDLE);
	job->state = JOB_QUEUED;
	TAILQ_INSERT_TAIL(&queue->jobs, job, link);
	queued = ++queue->queued;
	pthread_mutex_unlock(&queue->lock);
	if (queued >= queue->options.wake_at)
		pthread_cond_signal(&queue->has_jobs);
	/* A backlog shows that the workers so far are too few. */
	if (queue->started < queue->options.workers && (!queue->started || queued > 1))
		start_worker(queue);
}

/* Called with the lock held. */
static void wait_for(struct work_queue *queue, const struct job *job)
{
	if (job->state == JOB_QUEUED)
		pthread_cond_signal(&queue->has_jobs);
	queue->awaited = job;
	while (job->state != JOB_IDLE) {
		if (queue->started)
			pthread_cond_wait(&queue->awaited_is_done, &queue->lock);
		else
			do_job(queue, TAILQ_FIRST(&queue->jobs), OWNER);
	}
	queue->awaited = NULL;
}

void work_queue__wait(struct work_queue *queue, struct job *job)
{
	pthread_mutex_lock(&queue->lock);
	wait_for(queue, job);
	pthread_mutex_unlock(&queue->lock);
}

void work_queue__finish(struct work_queue *queue, struct job *job)
{
	pthread_mutex_lock(&queue->lock);
	if (job->state == JOB_QUEUED)
		do_job(queue, job, OWNER);
	else
		wait_for(queue, job);
	pthread_mutex_unlock(&queue->lock);
}

void work_queue__help_until(struct work_queue *queue, struct job *job)
{
	pthread_mutex_lock(&queue->lock);
	if (job->state == JOB_QUEUED)
		do_job(queue, job, OWNER);
	/* The last job, since the workers take theirs from the front. */
	if (job->state == JOB_RUNNING && queue->queued)
		do_job(queue, TAILQ_LAST(&queue->jobs, job_list), OWNER);
	wait_for(queue, job);
	pthread_mutex_unlock(&queue->lock);
}

bool work_queue__is_pending(struct work_queue *queue, const struct job *job)
{
	bool pending;

	pthread_mutex_lock(&queue->lock);
	pending = job->state != JOB_IDLE;
	pthread_mutex_unlock(&queue->lock);
	return pending;
}
