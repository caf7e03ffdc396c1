/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A record whose body is not parsed yet, and checks on record headers. */
#pragma once

#include <linux/perf_event.h>

#include "base/cursor.h"
#include "data/format/format.h"

struct raw_record {
	const uint8_t *body; /* what follows the header */
	uint64_t position; /* in the source; for a compressed record, that of its container */
	uint16_t type, misc;
	uint16_t size; /* of the body */
	uint16_t unread_size; /* of the rest of a large sample's body, which is still in the file */
	bool swapped; /* the body is big-endian */
	bool was_split; /* it came out of merger__split_record(), and is not split again */
	/* Valid after events__identify(). */
	const struct event *event; /* NULL for a sample with an unknown id */
	uint64_t time; /* 0 if there is none */
};

static inline struct cursor raw_record__body(const struct raw_record *raw)
{
	return (struct cursor){ .at = raw->body, .left = raw->size, .swapped = raw->swapped };
}

static inline struct perf_event_header record_header__read(struct cursor *cursor)
{
	struct perf_event_header header;

	header.type = cursor__u32(cursor);
	header.misc = cursor__u16(cursor);
	header.size = cursor__u16(cursor);
	return header;
}

/* The weak check, for where a record is expected. It accepts types that we do not know. */
static inline bool record_header__is_possible(struct perf_event_header header)
{
	return header.type && header.type <= UINT16_MAX && header.size >= RECORD_HEADER_SIZE;
}

/* The strict check, for searching in damaged data. Arbitrary bytes seldom pass it. */
static inline bool record_header__is_plausible(struct perf_event_header header)
{
	return record_type__is_known(header.type) && header.size >= RECORD_HEADER_SIZE &&
	       (header.type >= TOOL_ATTR ||
		(header.size > RECORD_HEADER_SIZE && !(header.size % 8)));
}

/*
 * A big-endian compiler allocates bit fields from the top of the word; this moves them to where
 * ours has them. @widths ends with 0, and any further fields are one bit wide.
 */
static inline uint64_t bit_fields__from_big_endian(uint64_t word, const uint8_t *widths)
{
	uint64_t ours = 0;

	for (unsigned int at = 0, width; at < 64; at += width) {
		width = *widths ? *widths++ : 1;
		ours |= (word >> (64 - at - width) & ((1ULL << width) - 1)) << at;
	}
	return ours;
}
