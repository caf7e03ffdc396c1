// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/write/byte_buffer.h"

#include <assert.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stddef.h>
#include <string.h>

static uint8_t *extend(struct byte_buffer *buffer, size_t size)
{
	if (!size || buffer->failed)
		return NULL;
	if (vector__reserve(&buffer->bytes, buffer->bytes.count + size)) {
		buffer->failed = true;
		return NULL;
	}
	buffer->bytes.count += size;
	return buffer->bytes.items + buffer->bytes.count - size;
}

void byte_buffer__put(struct byte_buffer *buffer, const void *bytes, size_t size)
{
	uint8_t *room = extend(buffer, size);

	if (room)
		memcpy(room, bytes, size);
}

void byte_buffer__put_zeros(struct byte_buffer *buffer, size_t size)
{
	uint8_t *room = extend(buffer, size);

	if (room)
		memset(room, 0, size);
}

size_t byte_buffer__begin_record(struct byte_buffer *buffer, uint32_t type, uint16_t misc)
{
	struct perf_event_header header = { .type = type, .misc = misc };
	size_t start = buffer->bytes.count;

	byte_buffer__put(buffer, &header, sizeof(header));
	return start;
}

int byte_buffer__end_record(struct byte_buffer *buffer, size_t start)
{
	uint16_t size;

	byte_buffer__put_zeros(buffer, (start - buffer->bytes.count) % 8);
	if (buffer->failed)
		return -ENOMEM;
	assert(buffer->bytes.items && start < buffer->bytes.count);
	if (__builtin_sub_overflow(buffer->bytes.count, start, &size))
		return -E2BIG;
	memcpy(buffer->bytes.items + start + offsetof(struct perf_event_header, size), &size,
	       sizeof(size));
	return 0;
}
