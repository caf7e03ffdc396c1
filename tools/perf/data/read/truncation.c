// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/truncation.h"

#include <errno.h>

#include "abi/untraced.h"
#include "base/search.h"

void truncations__free(struct truncations *truncations)
{
	vector__free(&truncations->all);
	hash__free(&truncations->placed);
}

static struct truncation in_ring(int32_t cpu, int32_t tid, uint64_t offset)
{
	return (struct truncation){ cpu, cpu == NO_CPU ? tid : NO_PID, offset };
}

static uint64_t ring_key(struct truncation gap)
{
	return (uint64_t)(uint32_t)gap.cpu << 32 | (uint32_t)gap.tid;
}

static uint64_t end_of(const struct record *record)
{
	return record->aux.offset + record->aux.size;
}

int truncations__add(struct truncations *truncations, const struct record *record)
{
	/* What the software engine leaves out does not break the stream. */
	if (!(record->aux.flags & PERF_AUX_FLAG_TRUNCATED) ||
	    record->aux.flags >> AUX_FLAG_REASON_SHIFT)
		return 0;
	/* A thread's ring may have records with a CPU too, so either ring could be meant. */
	if (record->cpu != NO_CPU &&
	    vector__push(&truncations->all, in_ring(record->cpu, NO_PID, end_of(record))))
		return -ENOMEM;
	return vector__push(&truncations->all, in_ring(NO_CPU, record->tid, end_of(record)));
}

static int compare_gaps(const void *left, const void *right)
{
	const struct truncation *a = left, *b = right;

	return three_way(ring_key(*a), ring_key(*b)) ?: three_way(a->offset, b->offset);
}

void truncations__sort(struct truncations *truncations)
{
	vector__sort(&truncations->all, compare_gaps);
}

/* The first gap in the same ring that is not before @from; NULL if there is none. */
static struct truncation *find_gap(const struct truncations *truncations, struct truncation from)
{
	struct truncation *all = truncations->all.items;
	size_t at = first_where(i, truncations->all.count, compare_gaps(&all[i], &from) >= 0);

	if (at == truncations->all.count || ring_key(all[at]) != ring_key(from))
		return NULL;
	return &all[at];
}

int truncations__split(struct truncations *truncations, struct aux_buffer *rest, uint64_t unit,
		       struct aux_buffer *part)
{
	struct truncation from = in_ring(rest->cpu, rest->tid, rest->offset);
	struct truncation *gap = find_gap(truncations, from);

	*part = *rest;
	if (gap && gap->offset - rest->offset < unit) {
		part->after_loss = true;
		if (hash__put(&truncations->placed, ring_key(*gap), gap->offset, gap))
			return -ENOMEM;
		from.offset += unit;
		gap = find_gap(truncations, from);
	}
	/* The last 7 bytes may be perf's padding, which is no trace after a gap. */
	if (gap && gap->offset - rest->offset < rest->size - min(rest->size, 7))
		part->size = (gap->offset - rest->offset) / unit * unit ?: rest->size;
	rest->position += part->size;
	rest->offset += part->size;
	rest->size -= part->size;
	return 0;
}

bool truncations__is_placed(const struct truncations *truncations, const struct record *record)
{
	const struct hash *placed = &truncations->placed;

	return hash__find(placed, ring_key(in_ring(record->cpu, record->tid, 0)), end_of(record)) ||
	       hash__find(placed, ring_key(in_ring(NO_CPU, record->tid, 0)), end_of(record));
}
