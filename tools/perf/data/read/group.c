// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/group.h"

#include <errno.h>

bool group_splitter__start(struct group_splitter *splitter, const struct record *record)
{
	const struct sample_fields *sample = &record->sample;

	for (size_t i = 0; i < sample->counter_count; i++) {
		if (!sample->counters[i].event)
			continue;
		splitter->next = i;
		splitter->count = sample->counter_count;
		/* The threads that inherit a counter share its id, but each counts for itself. */
		splitter->per_thread = record->event->attr.inherit;
		splitter->gave_one = false;
		return true;
	}
	return false;
}

static uint64_t *last_value(struct group_splitter *splitter, uint64_t id, int32_t tid)
{
	uint64_t thread = splitter->per_thread ? (uint32_t)tid : 0;

	return hash__find_or_add(&splitter->last_values, id, thread, &splitter->arena,
				 sizeof(uint64_t));
}

int group_splitter__next(struct group_splitter *splitter, struct record *record)
{
	while (splitter->next < splitter->count) {
		const struct counter_value *counter = &record->sample.counters[splitter->next++];
		uint64_t *last;

		if (!counter->event)
			continue;
		last = last_value(splitter, counter->id, record->tid);
		if (!last)
			return -ENOMEM;
		if (counter->value == *last)
			continue;
		record->event = counter->event;
		record->sample.id = counter->id;
		record->sample.period = counter->value - *last;
		record->sample.first_of_group = !splitter->gave_one;
		*last = counter->value;
		splitter->gave_one = true;
		return 1;
	}
	return 0;
}

void group_splitter__free(struct group_splitter *splitter)
{
	hash__free(&splitter->last_values);
	arena__free(&splitter->arena);
}
