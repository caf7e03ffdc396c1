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

/* The sample id: the fields that end each record other than a sample, if sample_id_all is set. */
#define SAMPLE_ID_FIELDS                                                               \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

struct events {
	VECTOR(struct event *) all; /* by index */
	struct hash by_id; /* an event has many ids: one for each CPU or thread it was opened on */
	size_t ids_added; /* counts repeats too, for the limit */
	struct arena arena; /* holds the events */
};

/* These return -E2BIG past the limits. The attribute may have any length. */
int events__add(struct events *events, struct cursor attr, struct cursor ids);
int events__add_id(struct events *events, struct event *event, uint64_t id);
void events__free(struct events *events);

static inline struct event *events__find(const struct events *events, uint64_t id)
{
	return hash__find(&events->by_id, id, 0);
}

/* Fills in the event and the time of one of the kernel's records. There must be an event. */
void events__identify(const struct events *events, struct raw_record *raw);

/* The total size of the PERF_SAMPLE_* @fields that the event samples. Each must be 8 bytes long. */
static inline size_t event__size_of(const struct event *event, uint64_t fields)
{
	size_t size = 0;

	for (fields &= event->attr.sample_type; fields; fields &= fields - 1)
		size += sizeof(uint64_t);
	return size;
}
