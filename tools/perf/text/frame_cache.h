/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Call chains repeat the same few frames, so the text of each is made once, and kept. */
#pragma once

#include "session/sample.h"

#define FRAME_CACHE_SIZE 8192

/* All that the text of a frame depends on. */
struct frame_key {
	const struct event *event;
	struct chain_frame frame;
	bool is_unwound;
};

struct frame_text {
	struct frame_key key;
	char *text; /* owned; NULL if it is yet to be made */
	size_t size;
};

/* All zeros is a new one. It is direct-mapped. */
struct frame_cache {
	struct frame_text *slots;
};

/* The slot for @key, emptied if it held another frame. NULL when out of memory. */
struct frame_text *frame_cache__slot(struct frame_cache *cache, const struct frame_key *key);
void frame_cache__free(struct frame_cache *cache);
