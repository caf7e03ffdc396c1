// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/window.h"

#include <assert.h>
#include <string.h>

int window__refill(struct window *window)
{
	size_t kept = window__left(window);
	int err;

	assert(kept < WINDOW_SIZE);
	memmove(window->bytes, window->bytes + window->at, kept);
	err = window->source->read(window->source, window->bytes + kept, WINDOW_SIZE - kept,
				   &window->piece);
	if (err)
		return err;
	window->at = window->piece.after_gap ? kept : 0;
	window->end = kept + window->piece.size;
	return 0;
}
