/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A stream is the branch trace of one thread or one CPU. This decodes all the
 * streams of a recording, and merges them by time. decode/chunk.h defines chunk
 * and item, and decode/trace.h the horizon.
 */
#pragma once

#include "base/heap.h"
#include "session/segments.h"

/* Consecutive tokens of a chunk, with their ticks and items. */
struct trace_span {
	struct token_cursor tokens;
	struct tick *tick_end;
	struct trace_item *item, *item_end;
};

struct trace_stream {
	int32_t tid; /* NO_PID if the stream is a CPU's, and holds any thread */
	int32_t cpu; /* NO_CPU if the stream is a thread's */
	struct thread *thread; /* whose trace is being delivered */

	/* The rest is private to streams.c. */
	const struct aux_buffer *buffers;
	size_t buffer_count;
	enum {
		STREAM_UNREAD,
		STREAM_NOT_DUE, /* it has been read as far as its first time, and set aside */
		STREAM_PAUSED, /* at a horizon */
		STREAM_BUSY,
		STREAM_ENDED,
	} state;
	bool outside_program; /* the last thing that was delivered ended tracing */
	struct segments *segments; /* valid while it is paused or busy */
	struct trace_span rest; /* of its chunk, not yet delivered; empty unless it is busy */
	uint64_t horizon; /* of its decoders; valid while it is busy */
	struct trace_stream *next_of_tid; /* a later stream with the same tid, or NULL */
};

struct stream_sink {
	/* Whose trace the stream holds now. NULL when out of memory. */
	struct thread *(*thread)(struct stream_sink *sink, const struct trace_stream *stream);
	/* It may change the span, and its ticks and items. */
	int (*span)(struct stream_sink *sink, const struct trace_stream *stream,
		    struct trace_span *span);
	/* No more spans come before the next call of a streams__ function. */
	int (*end)(struct stream_sink *sink);
};

struct streams {
	struct stream_sink *sink; /* the caller sets it after streams__init() */
	const struct recording *recording;
	bool by_engine; /* the software engine made the trace */
	VECTOR(struct trace_stream) all; /* does not grow after streams__init() */
	struct heap heap; /* the unfinished ones; a key is no later than the stream's next token */
	struct hash by_tid; /* (tid, 0) -> the first stream of that tid; a CPU's are not in it */
	struct segment_pool pool;
	uint32_t edge_count; /* every token that has been delivered is below this */
	uint64_t bytes_done; /* of trace that has been decoded */
};

/* @streams starts as zeros. */
int streams__init(struct streams *streams, const struct recording *recording,
		  const struct trace_format *format, unsigned int jobs);
void streams__free(struct streams *streams);

/* Delivers everything before @time. Workers may go on decoding up to @horizon, if that is later. */
int streams__deliver_until(struct streams *streams, uint64_t time, uint64_t horizon);
/* Waits for the workers. Due before maps or threads change. */
void streams__stop_decoding(struct streams *streams);
/*
 * In a trace without timestamps, a thread's branches can sort after the record of its
 * exit or exec. These deliver the ones that came before that event.
 */
int streams__thread_exits(struct streams *streams, int32_t tid);
int streams__thread_execs(struct streams *streams, int32_t tid);

/* Makes the decoders look again at addresses where they found no code. */
static inline void streams__code_appeared(struct streams *streams)
{
	streams->pool.decoders.code.epoch++;
}

static inline struct edge_table *streams__edges(struct streams *streams)
{
	return &streams->pool.decoders.edges;
}

/* Whether no chunk holds the number of an edge that is still to be delivered. */
bool streams__hold_no_edges(const struct streams *streams);
