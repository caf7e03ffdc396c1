/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One thread's trace on its way to the output. Each cut makes an AUXTRACE record of it. */
#pragma once

#include "abi/bts.h"
#include "record/software/output.h"

#define TRACE_BUFFER_SIZE (256 << 10)
/* After trace_buffer__reserve(), this much can be written. */
#define TRACE_BUFFER_ROOM (64 << 10)

struct trace_buffer {
	struct output *output;
	uint32_t queue;
	int32_t tid;
	uint8_t *bytes, *next;
	uint64_t offset; /* of @bytes in the thread's stream */
	uint64_t time; /* the thread's newest; it only grows */
	uint64_t opened_at; /* @time when the first of @bytes was written */
	uint64_t branches; /* taken ones in @bytes; counted only for the flight recorder and BTS */
	bool continues; /* @bytes are for a packed ring, and do not begin with a sync */
};

int trace_buffer__init(struct trace_buffer *buffer, struct output *output, int32_t tid);
/* Cuts, and frees. */
void trace_buffer__finish(struct trace_buffer *buffer);
void trace_buffer__cut(struct trace_buffer *buffer);

static inline bool trace_buffer__is_empty(const struct trace_buffer *buffer)
{
	return buffer->next == buffer->bytes;
}

/* The place of the next byte in the thread's stream. */
static inline uint64_t trace_buffer__position(const struct trace_buffer *buffer)
{
	return buffer->offset + (buffer->next - buffer->bytes);
}

static inline void trace_buffer__set_time(struct trace_buffer *buffer, uint64_t time)
{
	buffer->time = max(buffer->time, time);
}

static inline void trace_buffer__reserve(struct trace_buffer *buffer)
{
	if (unlikely(buffer->next - buffer->bytes >= TRACE_BUFFER_SIZE ||
		     buffer->branches >= buffer->output->branches_per_chunk))
		trace_buffer__cut(buffer);
	if (unlikely(trace_buffer__is_empty(buffer)))
		buffer->opened_at = buffer->time;
}

static inline void trace_buffer__put_bts(struct trace_buffer *buffer, struct bts_record record)
{
	trace_buffer__reserve(buffer);
	*(struct bts_record *)buffer->next = record;
	buffer->next += sizeof(record);
}
