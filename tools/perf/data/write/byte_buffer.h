/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A growing buffer in which records and sections are encoded. All zeros is an empty one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

struct byte_buffer {
	VECTOR(uint8_t) bytes;
	bool failed; /* out of memory: appends now do nothing, so one check at the end is enough */
};

void byte_buffer__put(struct byte_buffer *buffer, const void *bytes, size_t size);
void byte_buffer__put_zeros(struct byte_buffer *buffer, size_t size);

static inline void byte_buffer__u32(struct byte_buffer *buffer, uint32_t value)
{
	byte_buffer__put(buffer, &value, sizeof(value));
}

static inline void byte_buffer__u64(struct byte_buffer *buffer, uint64_t value)
{
	byte_buffer__put(buffer, &value, sizeof(value));
}

/* Appends a record's header, and returns where it starts. */
size_t byte_buffer__begin_record(struct byte_buffer *buffer, uint32_t type, uint16_t misc);
/* Pads the record that begins at @start, and sets its size. Returns 0, -ENOMEM or -E2BIG. */
int byte_buffer__end_record(struct byte_buffer *buffer, size_t start);
