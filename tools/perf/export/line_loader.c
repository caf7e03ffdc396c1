// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/exporter.h"

static void *load_lines(void *argument)
{
	struct line_loader *loader = argument;
	size_t done = 0;

	pthread_mutex_lock(&loader->lock);
	while (!loader->stopping) {
		struct dso *dso;

		if (done == loader->queue.count) {
			pthread_cond_wait(&loader->more, &loader->lock);
			continue;
		}
		dso = loader->queue.items[done++];
		pthread_mutex_unlock(&loader->lock);
		dso__prepare_source_lines(dso);
		pthread_mutex_lock(&loader->lock);
	}
	pthread_mutex_unlock(&loader->lock);
	return NULL;
}

/* Whatever fails here, the lines are read when they are needed. */
void line_loader__add(struct line_loader *loader, struct dso *dso)
{
	vector__for_each(queued, &loader->queue)
		if (*queued == dso)
			return;
	pthread_mutex_lock(&loader->lock);
	if (!vector__push(&loader->queue, dso))
		pthread_cond_signal(&loader->more);
	pthread_mutex_unlock(&loader->lock);
	if (!loader->started)
		loader->started = !pthread_create(&loader->thread, NULL, load_lines, loader);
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
