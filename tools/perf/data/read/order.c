// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/order.h"

#include <errno.h>

#define BATCH_SIZE_MAX (64 << 10)

struct batch {
	size_t at; /* of the first record in @bytes that has not been taken */
	size_t size;
	uint8_t bytes[]; /* each record is a struct raw_record, its body, and padding to 8 bytes */
};

struct batch_head {
	uint64_t time; /* of the batch's first record that has not been taken */
	uint64_t number; /* breaks ties, so records with the same time keep the file's order */
	struct batch *batch;
};

static size_t stored_size(const struct raw_record *raw)
{
	return sizeof(*raw) + ((raw->size + 7UL) & ~7UL);
}

static size_t cost(const struct batch *batch)
{
	return sizeof(struct batch_head) + sizeof(*batch) + batch->size;
}

static struct raw_record *first_of(struct batch *batch)
{
	return (struct raw_record *)(batch->bytes + batch->at);
}

static bool is_before(const struct batch_head *a, const struct batch_head *b)
{
	return a->time != b->time ? a->time < b->time : a->number < b->number;
}

static void sift_up(struct batch_head *heap, size_t at, struct batch_head head)
{
	for (; at && is_before(&head, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = head;
}

static void sift_down(struct batch_head *heap, size_t count, struct batch_head head)
{
	size_t at = 0;

	for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
		child += child + 1 < count && is_before(&heap[child + 1], &heap[child]);
		if (!is_before(&heap[child], &head))
			break;
		heap[at] = heap[child];
	}
	heap[at] = head;
}

int order__close_batch(struct order *order)
{
	size_t size = order->open_batch.count;
	struct batch *batch;

	if (!size)
		return 0;
	if (vector__reserve(&order->heap, order->heap.count + 1))
		return -ENOMEM;
	batch = malloc(sizeof(*batch) + size);
	if (!batch)
		return -ENOMEM;
	*batch = (struct batch){ .size = size };
	memcpy(batch->bytes, order->open_batch.items, size);
	sift_up(order->heap.items, order->heap.count++,
		(struct batch_head){ first_of(batch)->time, order->batches_made++, batch });
	order->held += cost(batch);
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
	struct raw_record *raw;
	struct batch_head head;

	if (!order->heap.count ||
	    (order->heap.items[0].time > order->safe_time && order->held <= order->budget))
		return NULL;
	head = order->heap.items[0];
	raw = first_of(head.batch);
	raw->body = (const uint8_t *)(raw + 1);
	head.batch->at += stored_size(raw);
	if (head.batch->at < head.batch->size) {
		head.time = first_of(head.batch)->time;
	} else {
		free(order->spent);
		order->spent = head.batch;
		order->held -= cost(head.batch);
		head = order->heap.items[--order->heap.count];
	}
	sift_down(order->heap.items, order->heap.count, head);
	return raw;
}

void order__free(struct order *order)
{
	vector__for_each(head, &order->heap)
		free(head->batch);
	vector__free(&order->heap);
	vector__free(&order->open_batch);
	free(order->spent);
}
