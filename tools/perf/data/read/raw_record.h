/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A record as the file has it. */
#pragma once

#include <linux/perf_event.h>

#include "base/cursor.h"
#include "data/format/format.h"

struct raw_record {
	const uint8_t *body; /* what follows the header */
	uint64_t position;
	uint16_t type, misc, size; /* the body's size */
	bool swapped;
	bool was_hidden; /* see timeline__uncover() */
	/* events__identify() fills these. */
	const struct event *event;
	uint64_t time;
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

/* It may be a record, though perhaps of a type that is newer than we are. */
static inline bool record_header__is_sane(struct perf_event_header header)
{
	return header.type && header.type <= UINT16_MAX && header.size >= RECORD_HEADER_SIZE;
}

/* Other bytes are unlikely to look like this. */
static inline bool record_header__is_convincing(struct perf_event_header header)
{
	return record_type__is_known(header.type) && header.size >= RECORD_HEADER_SIZE &&
	       (header.type >= TOOL_ATTR ||
		(header.size > RECORD_HEADER_SIZE && !(header.size % 8)));
}

/* A big-endian compiler deals out bit fields from the top of the word. @widths ends with 0. */
static inline uint64_t bit_fields__from_big_endian(uint64_t word, const uint8_t *widths)
{
	uint64_t ours = 0;

	for (unsigned int at = 0, width; at < 64; at += width) {
		width = *widths ? *widths++ : 1;
		ours |= (word >> (64 - at - width) & ((1ULL << width) - 1)) << at;
	}
	return ours;
}
