// SPDX-License-Identifier: GPL-2.0-or-later
/* The second thread never calls SQLite: the scan's own thread reads each blob for it. */
#include "compact/read/read_ahead.h"

#include "base/work_queue.h"

struct slot {
	const struct stripe_summary *summary; /* NULL while the slot is free */
	struct job job; /* while it is pending, the fields below are the worker's */
	struct unpacker unpacker;
	struct stripe stripe;
	int err;
};

struct read_ahead {
	enum sequence sequence;
	struct work_queue *queue;
	struct slot slots[READ_AHEAD_STRIPES];
};

static void decode_slot(void *context, struct job *job, size_t worker)
{
	const struct read_ahead *ahead = context;
	struct slot *slot = container_of(job, struct slot, job);

	(void)worker;
	slot->err = any_stripe__decode(&slot->stripe, ahead->sequence, slot->summary,
				       &slot->unpacker);
}

struct read_ahead *read_ahead__new(enum sequence sequence)
{
	struct read_ahead *ahead = calloc(1, sizeof(*ahead));
	struct work_queue_options options = { .work = decode_slot, .context = ahead, .workers = 1 };

	if (!ahead)
		return NULL;
	ahead->sequence = sequence;
	ahead->queue = work_queue__new(&options);
	if (ahead->queue)
		return ahead;
	free(ahead);
	return NULL;
}

void read_ahead__delete(struct read_ahead *ahead)
{
	if (!ahead)
		return;
	work_queue__delete(ahead->queue);
	for (size_t i = 0; i < READ_AHEAD_STRIPES; i++) {
		stripe__free(&ahead->slots[i].stripe);
		unpacker__free(&ahead->slots[i].unpacker);
	}
	free(ahead);
}

/* With NULL for @summary, it finds a free slot. */
static struct slot *read_ahead__find(struct read_ahead *ahead, const struct stripe_summary *summary)
{
	for (size_t i = 0; i < READ_AHEAD_STRIPES; i++)
		if (ahead->slots[i].summary == summary)
			return &ahead->slots[i];
	return NULL;
}

struct unpacker *read_ahead__unpacker(struct read_ahead *ahead,
				      const struct stripe_summary *summary)
{
	struct slot *slot = read_ahead__find(ahead, NULL);

	return slot && !read_ahead__find(ahead, summary) ? &slot->unpacker : NULL;
}

void read_ahead__start(struct read_ahead *ahead, struct unpacker *unpacker,
		       const struct stripe_summary *summary)
{
	struct slot *slot = container_of(unpacker, struct slot, unpacker);

	slot->summary = summary;
	work_queue__submit(ahead->queue, &slot->job);
}

bool read_ahead__take(struct read_ahead *ahead, const struct stripe_summary *summary,
		      struct stripe *stripe)
{
	struct slot *slot = ahead ? read_ahead__find(ahead, summary) : NULL;

	if (!slot)
		return false;
	work_queue__help_until(ahead->queue, &slot->job);
	if (slot->err)
		stripe__free(&slot->stripe);
	else
		*stripe = slot->stripe;
	slot->stripe = (struct stripe){ 0 };
	slot->summary = NULL;
	return !slot->err;
}
