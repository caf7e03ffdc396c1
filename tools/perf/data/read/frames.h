/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Cuts a file's bytes into records, and finds its feet again after damage. */
#pragma once

#include "data/read/raw_record.h"
#include "data/read/source.h"

struct frames {
	struct source *source;
	uint64_t at, end;
	bool swapped;
	/* Some records are followed by bytes that their size leaves out. These end at @at. */
	uint64_t payload_size;
	uint8_t *window;
	uint64_t window_start;
	size_t window_size;
	int failure;
};

/* Set the fields up to @swapped, and zero the rest. Returns 1 and a record, 0, or -errno. */
int frames__next(struct frames *frames, struct raw_record *raw);
void frames__free(struct frames *frames);
