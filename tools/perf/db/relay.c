// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/relay.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/worker.h"

#define BUFFERS 16
/* Waking a thread costs a tenth of a buffer's work, so a sleeper is left until there are several. */
#define WORTH_WAKING (BUFFERS / 4)

struct relay {
	relay_consumer *consume;
	void *context;
	bool threaded;
	pthread_t thread;

	pthread_mutex_t lock;
	pthread_cond_t has_work, has_room;
	uint64_t passed, consumed;
	bool stopping;
	int failure;

	size_t sizes[BUFFERS];
	int64_t buffers[BUFFERS][RELAY_BUFFER_SIZE / sizeof(int64_t)];
};

static size_t relay__backlog(const struct relay *relay)
{
	return relay->passed - relay->consumed;
}

static void *relay__run(void *argument)
{
	struct relay *relay = argument;

	pthread_mutex_lock(&relay->lock);
	while (!relay->stopping && !relay->failure) {
		size_t slot = relay->consumed % BUFFERS;
		int err;

		if (!relay__backlog(relay)) {
			pthread_cond_wait(&relay->has_work, &relay->lock);
			continue;
		}
		pthread_mutex_unlock(&relay->lock);
		err = relay->consume(relay->context, relay->buffers[slot], relay->sizes[slot]);
		pthread_mutex_lock(&relay->lock);
		relay->failure = err;
		relay->consumed++;
		if (err || relay__backlog(relay) <= BUFFERS - WORTH_WAKING)
			pthread_cond_signal(&relay->has_room);
	}
	pthread_mutex_unlock(&relay->lock);
	return NULL;
}

struct relay *relay__new(relay_consumer *consume, void *context, bool threaded)
{
	struct relay *relay = calloc(1, sizeof(*relay));

	if (!relay)
		return NULL;
	relay->consume = consume;
	relay->context = context;
	pthread_mutex_init(&relay->lock, NULL);
	pthread_cond_init(&relay->has_work, NULL);
	pthread_cond_init(&relay->has_room, NULL);
	relay->threaded = threaded && worker__start(&relay->thread, relay__run, relay);
	return relay;
}

void *relay__buffer(struct relay *relay)
{
	return relay->buffers[relay->passed % BUFFERS];
}

int relay__pass(struct relay *relay, size_t size)
{
	int err;

	if (!relay->threaded) {
		if (!relay->failure)
			relay->failure = relay->consume(relay->context, relay->buffers[0], size);
		return relay->failure;
	}
	pthread_mutex_lock(&relay->lock);
	relay->sizes[relay->passed++ % BUFFERS] = size;
	if (relay__backlog(relay) >= WORTH_WAKING)
		pthread_cond_signal(&relay->has_work);
	while (relay__backlog(relay) == BUFFERS && !relay->failure)
		pthread_cond_wait(&relay->has_room, &relay->lock);
	err = relay->failure;
	pthread_mutex_unlock(&relay->lock);
	return err;
}

int relay__drain(struct relay *relay)
{
	int err;

	pthread_mutex_lock(&relay->lock);
	pthread_cond_signal(&relay->has_work);
	while (relay__backlog(relay) && !relay->failure)
		pthread_cond_wait(&relay->has_room, &relay->lock);
	err = relay->failure;
	pthread_mutex_unlock(&relay->lock);
	return err;
}

void relay__free(struct relay *relay)
{
	if (!relay)
		return;
	if (relay->threaded) {
		pthread_mutex_lock(&relay->lock);
		relay->stopping = true;
		pthread_cond_signal(&relay->has_work);
		pthread_mutex_unlock(&relay->lock);
		pthread_join(relay->thread, NULL);
	}
	pthread_cond_destroy(&relay->has_room);
	pthread_cond_destroy(&relay->has_work);
	pthread_mutex_destroy(&relay->lock);
	free(relay);
}
