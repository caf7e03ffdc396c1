// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/resource.h>
#include <unistd.h>

#include "base/worker.h"
#include "export/exporter.h"

/* Enough to leave the cores to the decoding, and not so much that a busy machine starves it. */
#define EXTRA_NICENESS 5

static void *load_lines(void *argument)
{
	struct line_loader *loader = argument;
	size_t done = 0;

	setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + EXTRA_NICENESS);
	pthread_mutex_lock(&loader->lock);
	while (!loader->stopping) {
		const struct symbol *symbol;

		if (done == loader->queue.count) {
			pthread_cond_wait(&loader->more, &loader->lock);
			continue;
		}
		symbol = loader->queue.items[done++];
		pthread_mutex_unlock(&loader->lock);
		symbol__source_line(symbol);
		pthread_mutex_lock(&loader->lock);
	}
	pthread_mutex_unlock(&loader->lock);
	return NULL;
}

/* Whatever fails here, the lines are read when they are needed. */
void line_loader__add(struct line_loader *loader, const struct symbol *symbol)
{
	pthread_mutex_lock(&loader->lock);
	if (!vector__push(&loader->queue, symbol))
		pthread_cond_signal(&loader->more);
	pthread_mutex_unlock(&loader->lock);
	if (!loader->started)
		loader->started = worker__start(&loader->thread, load_lines, loader);
}

void line_loader__stop(struct line_loader *loader)
{
	pthread_mutex_lock(&loader->lock);
	loader->stopping = true;
	pthread_cond_signal(&loader->more);
	pthread_mutex_unlock(&loader->lock);
	if (loader->started)
		pthread_join(loader->thread, NULL);
	vector__free(&loader->queue);
}
