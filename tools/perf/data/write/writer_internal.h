/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the writer share. */
#pragma once

#include "base/hash.h"
#include "base/vector.h"
#include "data/format/format.h"
#include "data/write/writer.h"

/* Bytes under construction. Running out of memory sets @failed, to be checked once. */
struct byte_buffer {
	VECTOR(uint8_t) bytes;
	bool failed;
};

#define FEATURE_WORDS (FEATURE_BITS / 64)

struct file_header {
	char magic[8];
	uint64_t size, attr_size;
	struct file_section attrs, data, event_types;
	uint64_t features[FEATURE_WORDS];
};

struct writer {
	struct writer_layout layout;
	int fd, failure;
	uint64_t origin; /* of the perf.data in the file */
	uint64_t written; /* from the origin to the first of the pending bytes */
	struct byte_buffer pending;
	struct file_section attrs, data;
	uint64_t features[FEATURE_WORDS];

	/* The bodies of feature sections, collected on the way. */
	struct byte_buffer build_ids, aux_index;
	VECTOR(struct byte_buffer) notes;
	struct hash known_files;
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

void byte_buffer__note(struct byte_buffer *buffer, const struct note *note);

/* A record is begun, filled and ended, which pads it and sets its size: 0 or -errno. */
size_t byte_buffer__begin_record(struct byte_buffer *buffer, uint32_t type, uint16_t misc);
int byte_buffer__end_record(struct byte_buffer *buffer, size_t start);

static inline uint64_t writer__event_id(const struct event *event)
{
	return event->index + 1;
}

struct perf_event_attr writer__event_attr(const struct event *event);
/* Notes @code if it is the first failure, and returns the first. */
int writer__fail(struct writer *writer, int code);
/* Ends the record that began at @start of the pending bytes. */
int writer__end_record(struct writer *writer, size_t start);
/* Adds the table of feature sections, and the sections, to the pending bytes. */
void writer__put_features(struct writer *writer);
