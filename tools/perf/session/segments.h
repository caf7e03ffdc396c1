/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Decodes one stream, a chunk at a time. Workers decode ahead of the caller. If one
 * worker cannot keep up, the stream is cut into segments, each with a decoder of its own.
 */
#pragma once

#include "session/decode_pool.h"
#include "session/trace_format.h"

/* What the segments of all streams share. */
struct segment_pool {
	struct decode_pool decoders;
	const struct trace_format *format;
	size_t busy_streams; /* those that have chunks */
	size_t later_count; /* the segments that are not the first of their stream */
};

struct segments {
	struct segment_pool *pool;
	struct segment *first; /* the one whose output comes next; never NULL */

	/* What segments__next_chunk() gave last. */
	struct trace_chunk chunk;
	uint64_t time; /* no later chunk has anything before this; END_OF_TIME after the last */
	uint64_t consumed; /* the bytes of the trace up to its end */
	bool at_exec; /* it ends before an exec, as segments__stop_at_exec() asked */

	/* The rest is private. */
	bool is_busy;
	uint32_t token_limit; /* of the next chunk */
	size_t wanted_later; /* how many segments to keep ahead of the first */
	unsigned int waits; /* the chunks in a row that were not ready when they were wanted */
	unsigned int failed_joins; /* in a row */
};

/* NULL when out of memory. */
struct segments *segments__new(struct segment_pool *pool, const struct aux_source *source);
void segments__delete(struct segments *segments);

/*
 * Replaces the chunk with the next, which may be empty. Until the time has reached
 * @horizon, @thread and @horizon must stay the same, and so must the maps.
 */
int segments__next_chunk(struct segments *segments, const struct thread *thread, uint64_t horizon);
/* Frees the chunks, once the time has reached the horizon and all has been delivered. */
void segments__pause(struct segments *segments);
/* See trace_decoder.stop_at_exec. The stream must be paused. */
void segments__stop_at_exec(struct segments *segments, bool stops);
