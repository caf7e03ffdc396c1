/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Hands full buffers to a consumer, in order. The consumer works on a thread of
 * its own, or in the producer's call; it sees the same bytes either way.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define RELAY_BUFFER_SIZE (256 << 10)

struct relay;

typedef int relay_consumer(void *context, const void *bytes, size_t size);

/* NULL when out of memory. If no thread can start, the producer does the work. */
struct relay *relay__new(relay_consumer *consume, void *context, bool threaded);
/* The buffer to fill next. */
void *relay__buffer(struct relay *relay);
/*
 * Hands over the first @size bytes of that buffer. Returns the consumer's first
 * failure, after which the consumer is not called again.
 */
int relay__pass(struct relay *relay, size_t size);
/* Waits until all is consumed, and returns the same. */
int relay__drain(struct relay *relay);
/* Drops what has not been consumed. */
void relay__free(struct relay *relay);
