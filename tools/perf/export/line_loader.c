// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/line_loader.h"

#include "base/macros.h"
#include "base/work_queue.h"

/* Enough to leave the cores to the decoding, and not so much that a busy machine starves it. */
#define EXTRA_NICENESS 10

struct line_job {
	struct job job;
	const struct symbol *symbol;
};

static void load_line(void *context, struct job *job, size_t worker)
{
	(void)context;
	(void)worker;
	symbol__source_line(container_of(job, struct line_job, job)->symbol);
}

void line_loader__add(struct line_loader *loader, const struct symbol *symbol)
{
	static const struct work_queue_options options = {
		.work = load_line,
		.workers = 1,
		.niceness = EXTRA_NICENESS,
	};
	struct line_job *job = hash__find_or_add(&loader->by_symbol, (uintptr_t)symbol, 0,
						 &loader->jobs, sizeof(*job));

	if (!loader->queue)
		loader->queue = work_queue__new(&options);
	if (!job || job->symbol || !loader->queue)
		return;
	*job = (struct line_job){ .symbol = symbol };
	work_queue__submit(loader->queue, &job->job);
}

void line_loader__stop(struct line_loader *loader)
{
	work_queue__delete(loader->queue);
	loader->queue = NULL;
	hash__free(&loader->by_symbol);
	arena__free(&loader->jobs);
}
