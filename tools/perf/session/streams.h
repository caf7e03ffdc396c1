/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A stream is the branch trace of one thread or one CPU. This decodes all the
 * streams of a recording, and merges their items by time. decode/trace.h defines
 * item, chunk and horizon.
 */
#pragma once

#include "base/heap.h"
#include "session/aux_source.h"
#include "session/decode_pool.h"
#include "session/trace_format.h"

#define MAX_STREAMS (1 << 17)

struct trace_stream {
	int32_t tid; /* NO_PID if the stream is a CPU's, and holds any thread */
	int32_t cpu; /* NO_CPU if the stream is a thread's */
	struct thread *thread; /* whose items are being delivered */

	/* The rest is private to streams.c. */
	struct aux_source source;
	struct trace_chunk
		chunk; /* the one being delivered; not allocated while the stream waits */
	size_t delivered; /* how many of its items */
	struct decode_job
		next; /* fills the chunk after it; the decoder is NULL once all is decoded */
	bool submitted; /* @next is with the pool, and so is @source */
	bool outside_program; /* the last item that was delivered ended tracing */
	uint64_t bytes_done; /* its share of the total in struct streams */
	struct trace_stream *next_of_tid; /* a later stream with the same tid, or NULL */
};

struct stream_sink {
	/* Whose trace the stream holds now. NULL when out of memory. */
	struct thread *(*thread)(struct stream_sink *sink, const struct trace_stream *stream);
	int (*items)(struct stream_sink *sink, const struct trace_stream *stream,
		     struct trace_item *items, size_t count);
};

struct streams {
	struct stream_sink *sink; /* the caller sets it after streams__init() */
	const struct trace_format *format;
	bool by_engine; /* the software engine made the trace */
	VECTOR(struct trace_stream) all; /* does not grow after streams__init() */
	struct heap heap; /* the unfinished ones; a key is no later than the stream's next item */
	struct hash by_tid; /* (tid, 0) -> the first stream of that tid; a CPU's are not in it */
	struct decode_pool pool;
	size_t chunk_count; /* that are allocated */
	uint64_t bytes_done; /* of trace that has been decoded */
};

/* Address spaces must not change during any of these calls, but may between them. */
int streams__init(struct streams *streams, const struct recording *recording,
		  const struct trace_format *format, unsigned int jobs, struct error *error);
void streams__free(struct streams *streams);

/* Delivers every item before @time. */
int streams__deliver_until(struct streams *streams, uint64_t time);
/*
 * In a trace without timestamps, a thread's items can sort after the record of its
 * exit or exec. These deliver the items that came before that event.
 */
int streams__thread_exits(struct streams *streams, int32_t tid);
int streams__thread_execs(struct streams *streams, int32_t tid);

/* Makes the decoders look again at addresses where they found no code. */
static inline void streams__code_appeared(struct streams *streams)
{
	streams->pool.code.epoch++;
}
