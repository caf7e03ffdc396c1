/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The records of one file, in its order, with compressed ones unpacked. */
#pragma once

#include "data/read/frames.h"

/* Idle stack dumps, the dullest real data, shrink about a thousandfold. Past it: -EOVERFLOW. */
#define COMPRESSION_RATIO_MAX 4096

struct stream {
	struct frames frames;
	struct unpacker *unpacker; /* NULL until a compressed record comes */
};

struct stream stream__over(struct source *source, uint64_t start, uint64_t end, bool swapped);
/* Returns 1 and a record that lasts until the next call, 0 at the end, or -errno. */
int stream__next(struct stream *stream, struct raw_record *raw);
void stream__free(struct stream *stream);
