// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/trace_buffer.h"

#include <string.h>

/* For the end of a buffer, and for stores that are wider than the packet that they write. */
#define SLACK 64

int trace_buffer__init(struct trace_buffer *buffer, struct output *output, int32_t tid)
{
	*buffer = (struct trace_buffer){
		.output = output,
		.queue = output->queue_count++,
		.tid = tid,
		.bytes = malloc(TRACE_BUFFER_SIZE + TRACE_BUFFER_ROOM + SLACK),
	};
	buffer->next = buffer->bytes;
	return buffer->bytes ? 0 : -ENOMEM;
}

void trace_buffer__cut(struct trace_buffer *buffer)
{
	bool is_bts = buffer->output->event->type == AUXTRACE_INTEL_BTS;
	size_t size = buffer->next - buffer->bytes;
	/* Zeros are padding in both formats. Stock perf drops the last record of a BTS buffer. */
	size_t padding = is_bts ? sizeof(struct bts_record) : -size % 8;
	struct encoded_chunk chunk = {
		.queue = buffer->queue,
		.buffer = { .size = size + padding,
			    .offset = buffer->offset,
			    /* A decoder gives this time to every BTS record in the buffer. */
			    .reference = is_bts ? buffer->opened_at : buffer->time,
			    .tid = buffer->tid,
			    .cpu = NO_CPU },
		.start_time = buffer->opened_at,
		.end_time = buffer->time,
		.branches = buffer->branches,
		.continues = buffer->continues,
		.bytes = buffer->bytes,
	};

	if (!size)
		return;
	memset(buffer->next, 0, padding);
	output__trace(buffer->output, &chunk);
	buffer->offset += chunk.buffer.size;
	buffer->next = buffer->bytes;
	buffer->branches = 0;
	buffer->continues = buffer->output->packs_rings;
}

void trace_buffer__finish(struct trace_buffer *buffer)
{
	trace_buffer__cut(buffer);
	free(buffer->bytes);
}
