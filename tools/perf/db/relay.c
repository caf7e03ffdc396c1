// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/relay.h"

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/macros.h"
#include "base/work_queue.h"

#define BUFFERS 16
/* Waking a thread costs a tenth of the work on a buffer, so each side sleeps for this many. */
#define BUFFERS_PER_WAKE (BUFFERS / 4)

struct relay_buffer {
	struct job job; /* pending while the consumer has yet to finish with the bytes */
	size_t size;
	int64_t bytes[RELAY_BUFFER_SIZE / sizeof(int64_t)];
};

struct relay {
	relay_consumer *consume;
	void *context;
	struct work_queue *queue;
	size_t ring_size; /* the buffers in use: one if there is no thread, so that it stays cached */
	uint64_t passed; /* the producer fills buffer @passed % @ring_size */
	int err; /* the consumer's first failure; atomic */
	struct relay_buffer buffers[BUFFERS];
};

static int relay__failure(const struct relay *relay)
{
	return __atomic_load_n(&relay->err, __ATOMIC_ACQUIRE);
}

static void consume_buffer(void *context, struct job *job, size_t worker)
{
	const struct relay_buffer *buffer = container_of(job, struct relay_buffer, job);
	struct relay *relay = context;

	(void)worker;
	if (!relay__failure(relay))
		__atomic_store_n(&relay->err,
				 relay->consume(relay->context, buffer->bytes, buffer->size),
				 __ATOMIC_RELEASE);
}

struct relay *relay__new(relay_consumer *consume, void *context, bool threaded)
{
	struct relay *relay = calloc(1, sizeof(*relay));
	struct work_queue_options options = {
		.work = consume_buffer,
		.context = relay,
		.workers = threaded,
		.wake_at = BUFFERS_PER_WAKE,
	};

	if (!relay)
		return NULL;
	relay->consume = consume;
	relay->context = context;
	relay->ring_size = threaded ? BUFFERS : 1;
	relay->queue = work_queue__new(&options);
	if (relay->queue)
		return relay;
	free(relay);
	return NULL;
}

static struct relay_buffer *relay__at(struct relay *relay, uint64_t position)
{
	return &relay->buffers[position % relay->ring_size];
}

void *relay__buffer(struct relay *relay)
{
	return relay__at(relay, relay->passed)->bytes;
}

int relay__pass(struct relay *relay, size_t size)
{
	struct relay_buffer *full = relay__at(relay, relay->passed++);

	assert(size <= RELAY_BUFFER_SIZE);
	full->size = size;
	work_queue__submit(relay->queue, &full->job);
	if (work_queue__is_pending(relay->queue, &relay__at(relay, relay->passed)->job))
		work_queue__wait(relay->queue,
				 &relay__at(relay, relay->passed + BUFFERS_PER_WAKE - 1)->job);
	return relay__failure(relay);
}

int relay__drain(struct relay *relay)
{
	if (relay->passed)
		work_queue__wait(relay->queue, &relay__at(relay, relay->passed - 1)->job);
	return relay__failure(relay);
}

void relay__free(struct relay *relay)
{
	if (!relay)
		return;
	work_queue__delete(relay->queue);
	free(relay);
}
