// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/order.h"

#include <assert.h>
#include <errno.h>

#define BATCH_SIZE_MAX (64 << 10)

struct batch {
	size_t at; /* of the first record in @bytes that has not been taken */
	size_t size;
	uint8_t bytes[]; /* each record is a struct raw_record, its body, and padding to 8 bytes */
};

static size_t stored_size(const struct raw_record *raw)
{
	return sizeof(*raw) + ((raw->size + 7UL) & ~7UL);
}

static size_t memory_size(const struct batch *batch)
{
	return sizeof(struct heap_entry) + sizeof(*batch) + batch->size;
}

static struct raw_record *next_record(struct batch *batch)
{
	return (struct raw_record *)(batch->bytes + batch->at);
}

int order__close_batch(struct order *order)
{
	size_t size = order->open_batch.count;
	struct heap_entry entry;
	struct batch *batch;

	if (!size)
		return 0;
	batch = malloc(sizeof(*batch) + size);
	if (!batch)
		return -ENOMEM;
	*batch = (struct batch){ .size = size };
	memcpy(batch->bytes, order->open_batch.items, size);
	entry = (struct heap_entry){ next_record(batch)->time, order->batches_made++, batch };
	if (heap__push(&order->heap, entry)) {
		free(batch);
		return -ENOMEM;
	}
	order->held += memory_size(batch);
	order->open_batch.count = 0;
	return 0;
}

int order__add(struct order *order, const struct raw_record *raw)
{
	size_t size = stored_size(raw);

	if ((raw->time < order->open_batch_time || order->open_batch.count >= BATCH_SIZE_MAX) &&
	    order__close_batch(order))
		return -ENOMEM;
	if (vector__reserve(&order->open_batch, order->open_batch.count + size))
		return -ENOMEM;
	memcpy(mempcpy(order->open_batch.items + order->open_batch.count, raw, sizeof(*raw)),
	       raw->body, raw->size);
	order->open_batch.count += size;
	order->open_batch_time = raw->time;
	order->newest_of_round = max(order->newest_of_round, raw->time);
	return 0;
}

/*
 * The safe time comes from the last round alone, and may go down. With a maximum over all rounds,
 * one corrupt time far in the future would turn off sorting for the rest of the file.
 */
int order__end_round(struct order *order)
{
	order->safe_time = order->newest_of_last_round;
	if (order->newest_of_round)
		order->newest_of_last_round = order->newest_of_round;
	order->newest_of_round = 0;
	return order__close_batch(order);
}

int order__end_input(struct order *order)
{
	order->safe_time = UINT64_MAX;
	return order__close_batch(order);
}

const struct raw_record *order__take(struct order *order)
{
	const struct heap_entry *oldest = heap__first(&order->heap);
	struct raw_record *raw;
	struct batch *batch;

	if (!oldest || (oldest->key > order->safe_time && order->held <= order->budget))
		return NULL;
	batch = oldest->sequence;
	raw = next_record(batch);
	raw->body = (const uint8_t *)(raw + 1);
	batch->at += stored_size(raw);
	if (batch->at < batch->size) {
		heap__update_first(&order->heap, next_record(batch)->time, oldest->tiebreak);
		return raw;
	}
	assert(batch->at == batch->size && order->held >= memory_size(batch));
	heap__pop(&order->heap);
	order->held -= memory_size(batch);
	free(order->spent);
	order->spent = batch;
	return raw;
}

void order__free(struct order *order)
{
	vector__for_each(entry, &order->heap.entries)
		free(entry->sequence);
	heap__free(&order->heap);
	vector__free(&order->open_batch);
	free(order->spent);
}
