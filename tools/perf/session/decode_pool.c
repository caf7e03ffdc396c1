// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/decode_pool.h"

#include <stdlib.h>

static void decode_chunk(void *context, struct job *queued, size_t worker)
{
	struct decode_job *job = container_of(queued, struct decode_job, job);
	struct decode_pool *pool = context;
	struct code_view *view = &pool->views[worker];

	job->chunk.count = 0;
	job->err = view->slots ? 0 : code_view__init(view, &pool->code);
	if (job->err)
		return;
	code_view__look_at(view, job->thread);
	job->err = job->decoder->decode(job->decoder, view, job->horizon, &job->chunk);
}

int decode_pool__init(struct decode_pool *pool, size_t worker_count)
{
	struct work_queue_options options = { .work = decode_chunk,
					      .context = pool,
					      .workers = worker_count };

	*pool = (struct decode_pool){ .queue = work_queue__new(&options),
				      .worker_count = worker_count,
				      .views = calloc(worker_count + 1, sizeof(*pool->views)) };
	code_cache__init(&pool->code);
	return pool->queue && pool->views ? 0 : -ENOMEM;
}

void decode_pool__free(struct decode_pool *pool)
{
	work_queue__delete(pool->queue);
	for (size_t i = 0; pool->views && i <= pool->worker_count; i++)
		code_view__free(&pool->views[i]);
	free(pool->views);
	code_cache__free(&pool->code);
}

void decode_pool__decode(struct decode_pool *pool, struct decode_job *job)
{
	decode_chunk(pool, &job->job, 0);
}

void decode_pool__submit(struct decode_pool *pool, struct decode_job *job)
{
	work_queue__submit(pool->queue, &job->job);
}

void decode_pool__finish(struct decode_pool *pool, struct decode_job *job)
{
	work_queue__finish(pool->queue, &job->job);
}
