/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events of a recording, and which of them a record belongs to. All zeros is an empty set. */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"
#include "data/read/raw_record.h"
#include "data/format/record.h"

#define EVENTS_MAX 65536
#define EVENT_IDS_MAX (1 << 22)

/* The fields that follow every other record under sample_id_all. */
#define SAMPLE_ID_FIELDS                                                               \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

struct events {
	VECTOR(struct event *) all;
	struct hash by_id;
	size_t ids_added;
	struct arena arena;
};

/* These return -E2BIG past the limits. The attribute may have any length. */
int events__add(struct events *events, struct cursor attr, struct cursor ids);
int events__add_id(struct events *events, struct event *event, uint64_t id);
void events__free(struct events *events);

static inline struct event *events__find(const struct events *events, uint64_t id)
{
	return hash__find(&events->by_id, id, 0);
}

/* Fills in the event and the time of a kernel's record. Only a sample's event may be NULL. */
void events__identify(const struct events *events, struct raw_record *raw);

/* The bytes that those of @fields take which the event samples; each must be one word long. */
static inline size_t event__size_of(const struct event *event, uint64_t fields)
{
	size_t size = 0;

	for (fields &= event->attr.sample_type; fields; fields &= fields - 1)
		size += sizeof(uint64_t);
	return size;
}
