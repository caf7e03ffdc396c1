/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes the traces of all threads or CPUs, and merges them by time. */
#pragma once

#include "base/vector.h"
#include "session/aux_source.h"
#include "session/decode_pool.h"
#include "session/trace_format.h"

#define MAX_STREAMS (1 << 17)

struct trace_stream {
	int32_t tid, cpu;
	struct thread *thread; /* whose items are being delivered */

	/* Private. */
	uint64_t time; /* no later than its next item */
	struct aux_source source;
	struct trace_chunk chunk;
	size_t delivered;
	struct decode_job ahead;
	bool decoding_ahead;
	bool outside_program; /* its last item ended tracing */
	uint64_t bytes_done;
	struct trace_stream *next_of_tid;
};

struct stream_sink {
	/* Whose trace the stream holds now. NULL when out of memory. */
	struct thread *(*thread)(struct stream_sink *sink, const struct trace_stream *stream);
	int (*items)(struct stream_sink *sink, const struct trace_stream *stream,
		     struct trace_item *items, size_t count);
};

struct streams {
	struct stream_sink *sink;
	const struct trace_format *format;
	bool by_engine; /* the software engine made the trace */
	VECTOR(struct trace_stream) all;
	VECTOR(struct trace_stream *) heap; /* the unfinished ones, earliest first */
	struct hash by_tid;
	struct decode_pool pool;
	size_t chunk_count;
	uint64_t bytes_done;
};

/* The maps must not change during any of these calls, but may between them. */
int streams__init(struct streams *streams, const struct recording *recording,
		  const struct trace_format *format, unsigned int jobs, struct error *error);
void streams__free(struct streams *streams);

/* Delivers every item before @time. */
int streams__deliver_until(struct streams *streams, uint64_t time);
/* A trace without exact times may lag behind its thread's exit or exec: these deliver that part. */
int streams__thread_exits(struct streams *streams, int32_t tid);
int streams__thread_execs(struct streams *streams, int32_t tid);

static inline void streams__code_appeared(struct streams *streams)
{
	streams->pool.code.epoch++;
}
