// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A recorder empties each CPU's ring in turn, so a file is a series of sorted
 * runs, and merging them takes only a small heap. After each visit to all the
 * rings it writes a "finished round". A record can be older than those of the
 * round before it, but not than those of the round before that.
 */
#include "data/read/order.h"

#include <errno.h>

#define RUN_SIZE_MAX (64 << 10)

/* Raw records, each followed by its body and padding. */
struct run {
	size_t at, size;
	uint8_t bytes[];
};

struct run_head {
	uint64_t time, number; /* the number keeps records of one time in the file's order */
	struct run *run;
};

static size_t stored_size(const struct raw_record *raw)
{
	return sizeof(*raw) + ((raw->size + 7UL) & ~7UL);
}

static size_t cost(const struct run *run)
{
	return sizeof(struct run_head) + sizeof(*run) + run->size;
}

static struct raw_record *first_of(struct run *run)
{
	return (struct raw_record *)(run->bytes + run->at);
}

static bool is_before(const struct run_head *a, const struct run_head *b)
{
	return a->time != b->time ? a->time < b->time : a->number < b->number;
}

static void sift_up(struct run_head *heap, size_t at, struct run_head head)
{
	for (; at && is_before(&head, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = head;
}

static void sift_down(struct run_head *heap, size_t count, struct run_head head)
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

int order__close_run(struct order *order)
{
	size_t size = order->open_run.count;
	struct run *run;

	if (!size)
		return 0;
	if (vector__reserve(&order->heap, order->heap.count + 1))
		return -ENOMEM;
	run = malloc(sizeof(*run) + size);
	if (!run)
		return -ENOMEM;
	*run = (struct run){ .size = size };
	memcpy(run->bytes, order->open_run.items, size);
	sift_up(order->heap.items, order->heap.count++,
		(struct run_head){ first_of(run)->time, order->runs_made++, run });
	order->held += cost(run);
	order->open_run.count = 0;
	return 0;
}

int order__add(struct order *order, const struct raw_record *raw)
{
	size_t size = stored_size(raw);

	if ((raw->time < order->open_run_time || order->open_run.count >= RUN_SIZE_MAX) &&
	    order__close_run(order))
		return -ENOMEM;
	if (vector__reserve(&order->open_run, order->open_run.count + size))
		return -ENOMEM;
	memcpy(mempcpy(order->open_run.items + order->open_run.count, raw, sizeof(*raw)), raw->body,
	       raw->size);
	order->open_run.count += size;
	order->open_run_time = raw->time;
	order->newest_of_round = max(order->newest_of_round, raw->time);
	return 0;
}

/* Only the last round counts, so that one wild time does not end the sorting for good. */
int order__end_round(struct order *order)
{
	order->safe_time = order->newest_of_last_round;
	if (order->newest_of_round)
		order->newest_of_last_round = order->newest_of_round;
	order->newest_of_round = 0;
	return order__close_run(order);
}

int order__end_input(struct order *order)
{
	order->safe_time = UINT64_MAX;
	return order__close_run(order);
}

const struct raw_record *order__take(struct order *order)
{
	struct raw_record *raw;
	struct run_head head;

	if (!order->heap.count ||
	    (order->heap.items[0].time > order->safe_time && order->held <= order->budget))
		return NULL;
	head = order->heap.items[0];
	raw = first_of(head.run);
	raw->body = (const uint8_t *)(raw + 1);
	head.run->at += stored_size(raw);
	if (head.run->at < head.run->size) {
		head.time = first_of(head.run)->time;
	} else {
		free(order->spent);
		order->spent = head.run;
		order->held -= cost(head.run);
		head = order->heap.items[--order->heap.count];
	}
	sift_down(order->heap.items, order->heap.count, head);
	return raw;
}

void order__free(struct order *order)
{
	vector__for_each(head, &order->heap)
		free(head->run);
	vector__free(&order->heap);
	vector__free(&order->open_run);
	free(order->spent);
}
