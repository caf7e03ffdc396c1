// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/decode_pool.h"

#include <stdlib.h>

static int fill_chunk(struct decode_job *job, struct workspace *workspace)
{
	trace_chunk__empty(&job->chunk);
	return job->decoder->decode(job->decoder, workspace, job->horizon, &job->chunk);
}

static int warm_up(struct decode_job *job, struct workspace *workspace)
{
	struct trace_decoder *decoder = job->decoder;
	uint64_t stop_at = decoder->stop_at;
	int err = 0;

	decoder->stop_at = job->warm_up_end;
	while (!err && !decoder->stopped && decoder->time < job->horizon)
		err = fill_chunk(job, workspace);
	if (!err && decoder->stopped)
		decoder->save_state(decoder, &job->warm_state);
	decoder->stop_at = stop_at;
	job->warm_up_end = 0;
	return err;
}

static int decode(struct decode_pool *pool, struct decode_job *job, struct workspace *workspace)
{
	int err = workspace->view.slots ? 0 : workspace__init(workspace, &pool->code, &pool->edges);

	if (err)
		return err;
	err = workspace__look_at(workspace, job->thread);
	if (err)
		return err;
	if (job->warm_up_end)
		err = warm_up(job, workspace);
	return err ?: fill_chunk(job, workspace);
}

static void work(void *context, struct job *queued, size_t worker)
{
	struct decode_job *job = container_of(queued, struct decode_job, job);
	struct decode_pool *pool = context;

	job->err = decode(pool, job, &pool->workspaces[worker]);
}

int decode_pool__init(struct decode_pool *pool, size_t worker_count)
{
	struct work_queue_options options = { .work = work,
					      .context = pool,
					      .workers = worker_count };

	code_cache__init(&pool->code);
	edge_table__init(&pool->edges);
	LIST_INIT(&pool->submitted);
	pool->worker_count = worker_count;
	pool->queue = work_queue__new(&options);
	pool->workspaces = calloc(worker_count + 1, sizeof(*pool->workspaces));
	return pool->queue && pool->workspaces ? 0 : -ENOMEM;
}

void decode_pool__free(struct decode_pool *pool)
{
	struct decode_job *job;

	work_queue__delete(pool->queue);
	LIST_FOREACH(job, &pool->submitted, submitted)
		job->is_submitted = false;
	for (size_t i = 0; pool->workspaces && i <= pool->worker_count; i++)
		workspace__free(&pool->workspaces[i]);
	free(pool->workspaces);
	edge_table__clear(&pool->edges);
	code_cache__free(&pool->code);
}

void decode_pool__decode(struct decode_pool *pool, struct decode_job *job)
{
	work(pool, &job->job, 0);
}

void decode_pool__submit(struct decode_pool *pool, struct decode_job *job)
{
	job->is_submitted = true;
	LIST_INSERT_HEAD(&pool->submitted, job, submitted);
	work_queue__submit(pool->queue, &job->job);
}

bool decode_pool__is_done(struct decode_pool *pool, const struct decode_job *job)
{
	return !job->is_submitted || !work_queue__is_pending(pool->queue, &job->job);
}

void decode_pool__finish(struct decode_pool *pool, struct decode_job *job)
{
	if (!job->is_submitted)
		return;
	work_queue__help_until(pool->queue, &job->job);
	LIST_REMOVE(job, submitted);
	job->is_submitted = false;
}

void decode_pool__finish_all(struct decode_pool *pool)
{
	while (!LIST_EMPTY(&pool->submitted))
		decode_pool__finish(pool, LIST_FIRST(&pool->submitted));
}
