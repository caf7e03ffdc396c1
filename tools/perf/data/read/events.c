// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/events.h"

#include <errno.h>

#define ATTR_FLAGS_OFFSET (offsetof(struct perf_event_attr, read_format) + sizeof(uint64_t))

static void swap_attr(struct perf_event_attr *attr)
{
	static const uint8_t field_sizes[] = { 4, 4, 8, 8, 8, 8, 8, 4, 4, 8, 8,
					       8, 8, 4, 4, 8, 4, 2, 2, 4, 4, 8 };
	/* All flags are one bit wide but precise_ip. */
	static const uint8_t flag_widths[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 0 };
	struct cursor theirs = { (const uint8_t *)attr, sizeof(*attr), true, false };
	uint8_t *ours = (uint8_t *)attr;

	for (size_t i = 0; i < ARRAY_SIZE(field_sizes); i++) {
		uint64_t value = cursor__uint(&theirs, field_sizes[i]);

		if (ours == (uint8_t *)attr + ATTR_FLAGS_OFFSET)
			value = bit_fields__from_big_endian(value, flag_widths);
		ours = mempcpy(ours, &value, field_sizes[i]);
	}
}

int events__add(struct events *events, struct cursor attr, struct cursor ids)
{
	struct event *event;
	int err;

	if (events->all.count == EVENTS_MAX)
		return -E2BIG;
	event = arena__alloc(&events->arena, sizeof(*event));
	if (!event)
		return -ENOMEM;
	memcpy(&event->attr, attr.at, min(attr.left, sizeof(event->attr)));
	if (attr.swapped)
		swap_attr(&event->attr);
	event->index = events->all.count;
	err = vector__push(&events->all, event);
	while (!err && ids.left >= sizeof(uint64_t))
		err = events__add_id(events, event, cursor__u64(&ids));
	return err;
}

int events__add_id(struct events *events, struct event *event, uint64_t id)
{
	if (++events->ids_added > EVENT_IDS_MAX)
		return -E2BIG;
	return hash__put(&events->by_id, id, 0, event);
}

void events__free(struct events *events)
{
	vector__free(&events->all);
	hash__free(&events->by_id);
	arena__free(&events->arena);
}

static uint64_t word_at(const struct raw_record *raw, size_t offset)
{
	struct cursor body = raw_record__body(raw);

	cursor__take(&body, offset);
	return cursor__u64(&body);
}

/* Reads from the end of the record: the word just before the @later_fields that @event samples. */
static uint64_t word_before(const struct raw_record *raw, const struct event *event,
			    uint64_t later_fields)
{
	size_t distance = event__size_of(event, later_fields) + sizeof(uint64_t);

	return distance <= raw->size ? word_at(raw, raw->size - distance) : 0;
}

/* Returns 0 if there is no id. It is in the same place for all events, so the @first locates it. */
static uint64_t find_id(const struct event *first, const struct raw_record *raw)
{
	bool is_sample = raw->type == PERF_RECORD_SAMPLE;

	if (!is_sample && !first->attr.sample_id_all)
		return 0;
	if (first->attr.sample_type & PERF_SAMPLE_IDENTIFIER)
		return is_sample ? word_at(raw, 0) : word_before(raw, first, 0);
	if (!(first->attr.sample_type & PERF_SAMPLE_ID))
		return 0;
	if (!is_sample)
		return word_before(raw, first, PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);
	return word_at(raw, event__size_of(first, PERF_SAMPLE_IP | PERF_SAMPLE_TID |
							  PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
}

static uint64_t find_time(const struct event *event, const struct raw_record *raw)
{
	if (!(event->attr.sample_type & PERF_SAMPLE_TIME))
		return 0;
	if (raw->type == PERF_RECORD_SAMPLE)
		return word_at(raw, event__size_of(event, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP |
								  PERF_SAMPLE_TID));
	if (!event->attr.sample_id_all)
		return 0;
	return word_before(raw, event, SAMPLE_ID_FIELDS & ~(PERF_SAMPLE_TID | PERF_SAMPLE_TIME));
}

void events__identify(const struct events *events, struct raw_record *raw)
{
	const struct event *first = events->all.items[0];
	uint64_t id = events->all.count > 1 ? find_id(first, raw) : 0;

	raw->event = id ? events__find(events, id) : first;
	if (!raw->event && raw->type != PERF_RECORD_SAMPLE)
		raw->event = first;
	raw->time = raw->event ? find_time(raw->event, raw) : 0;
	if (raw->time == UINT64_MAX)
		raw->time = 0;
}
