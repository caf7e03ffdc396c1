/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The window is the part of a trace that has been read into memory. */
#pragma once

#include "decode/trace.h"

#define WINDOW_SIZE 32768

struct window {
	struct trace_source *source;
	struct trace_piece piece; /* the last one read; its bytes stop at end */
	size_t at, end; /* the unread bytes; at <= end <= WINDOW_SIZE */
	uint8_t bytes[WINDOW_SIZE + 8]; /* libipt may read past a packet that is cut off */
};

static inline size_t window__left(const struct window *window)
{
	return window->end - window->at;
}

/* The bytes of the source before the unread ones. */
static inline uint64_t window__consumed(const struct window *window)
{
	return window->piece.bytes_before + window->piece.size - window__left(window);
}

/* Appends the next piece to the unread bytes. If it follows a gap, they are dropped. */
int window__refill(struct window *window);
