/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The records of one file, in its order, with compressed ones unpacked. */
#pragma once

#include "data/read/scanner.h"

/*
 * Data that expands more than this is refused with -EOVERFLOW. The most compressible real data,
 * the stack dumps of idle threads, expands about 1,000 times.
 */
#define COMPRESSION_RATIO_MAX 4096

struct stream {
	struct scanner scanner;
	struct unpacker *unpacker; /* NULL until a compressed record comes */
};

/* The result owns no memory, and may be copied, until stream__next() is first called. */
struct stream stream__over(struct source *source, uint64_t start, uint64_t end, bool swapped);
/* Returns 1 and a record that is valid until the next call, 0 at the end, or -errno. */
int stream__next(struct stream *stream, struct raw_record *raw);
void stream__free(struct stream *stream);
