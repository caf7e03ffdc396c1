/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of a trace that is in memory. */
#pragma once

#include "decode/trace.h"

#define WINDOW_SIZE 32768

struct window {
	struct trace_source *source;
	struct trace_piece piece; /* the newest */
	size_t at, end;
	uint8_t bytes[WINDOW_SIZE + 8]; /* libipt may read past a packet that is cut off */
};

static inline size_t window__left(const struct window *window)
{
	return window->end - window->at;
}

/* Reads another piece in after the unread bytes; a gap drops those. */
int window__refill(struct window *window);
