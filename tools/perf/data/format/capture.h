/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the payload of a remark that holds captured values: see abi/watch.h. */
#pragma once

#include "abi/watch.h"
#include "base/cursor.h"

struct capture_reader {
	struct capture capture; /* its count is of the values that are left */
	struct cursor rest;

	/* The value that was read last. */
	struct captured_value value;
	const char *bytes;
	int64_t integer;
};

static inline struct capture_reader capture_reader__over(const void *payload, size_t size)
{
	struct capture_reader reader = { .rest = cursor__over(payload, size) };

	reader.capture.function = cursor__u64(&reader.rest);
	reader.capture.id = cursor__u64(&reader.rest);
	reader.capture.depth = cursor__u32(&reader.rest);
	reader.capture.count = cursor__u32(&reader.rest);
	return reader;
}

/* False after the last whole value. */
static inline bool capture_reader__next(struct capture_reader *reader)
{
	struct cursor bytes;

	if (!reader->capture.count)
		return false;
	reader->capture.count--;
	reader->value.position = cursor__u8(&reader->rest);
	reader->value.kind = cursor__u8(&reader->rest);
	reader->value.size = cursor__u8(&reader->rest);
	bytes = cursor__split(&reader->rest, reader->value.size);
	reader->bytes = (const char *)bytes.at;
	reader->integer = (int64_t)cursor__u64(&bytes);
	return !reader->rest.overrun;
}
