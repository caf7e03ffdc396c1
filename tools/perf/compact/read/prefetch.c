// SPDX-License-Identifier: GPL-2.0-or-later
/* The second thread never calls SQLite: the scan's own thread reads each blob for it. */
#include "compact/read/prefetch.h"

#include <unistd.h>

#include "base/work_queue.h"

struct slot {
	const struct stripe_summary *summary; /* NULL while the slot is free */
	struct job job; /* while it is pending, the fields below are the worker's */
	struct unpacker unpacker;
	struct stripe stripe;
	int err;
};

struct prefetch {
	enum sequence sequence;
	pid_t process; /* the one that has the thread */
	struct work_queue *queue;
	struct slot slots[PREFETCH_STRIPES];
};

/* A forked child has no second thread, and what that was writing is half done. */
static bool prefetch__is_usable(const struct prefetch *prefetch)
{
	return prefetch && prefetch->process == getpid();
}

static void decode_slot(void *context, struct job *job, size_t worker)
{
	const struct prefetch *prefetch = context;
	struct slot *slot = container_of(job, struct slot, job);

	(void)worker;
	slot->err = any_stripe__decode(&slot->stripe, prefetch->sequence, slot->summary,
				       &slot->unpacker);
}

struct prefetch *prefetch__new(enum sequence sequence)
{
	struct prefetch *prefetch = calloc(1, sizeof(*prefetch));
	struct work_queue_options options = { .work = decode_slot,
					      .context = prefetch,
					      .workers = 1 };

	if (!prefetch)
		return NULL;
	prefetch->sequence = sequence;
	prefetch->process = getpid();
	prefetch->queue = work_queue__new(&options);
	if (prefetch->queue)
		return prefetch;
	free(prefetch);
	return NULL;
}

void prefetch__delete(struct prefetch *prefetch)
{
	if (!prefetch__is_usable(prefetch))
		return;
	work_queue__delete(prefetch->queue);
	for (size_t i = 0; i < PREFETCH_STRIPES; i++) {
		stripe__free(&prefetch->slots[i].stripe);
		unpacker__free(&prefetch->slots[i].unpacker);
	}
	free(prefetch);
}

/* With NULL for @summary, it finds a free slot. */
static struct slot *prefetch__find(struct prefetch *prefetch, const struct stripe_summary *summary)
{
	for (size_t i = 0; i < PREFETCH_STRIPES; i++)
		if (prefetch->slots[i].summary == summary)
			return &prefetch->slots[i];
	return NULL;
}

struct unpacker *prefetch__unpacker(struct prefetch *prefetch, const struct stripe_summary *summary)
{
	struct slot *slot = prefetch__is_usable(prefetch) ? prefetch__find(prefetch, NULL) : NULL;

	return slot && !prefetch__find(prefetch, summary) ? &slot->unpacker : NULL;
}

void prefetch__start(struct prefetch *prefetch, struct unpacker *unpacker,
		     const struct stripe_summary *summary)
{
	struct slot *slot = container_of(unpacker, struct slot, unpacker);

	slot->summary = summary;
	work_queue__submit(prefetch->queue, &slot->job);
}

bool prefetch__take(struct prefetch *prefetch, const struct stripe_summary *summary,
		    struct stripe *stripe)
{
	struct slot *slot = prefetch__is_usable(prefetch) ? prefetch__find(prefetch, summary) :
							    NULL;

	if (!slot)
		return false;
	work_queue__help_until(prefetch->queue, &slot->job);
	if (slot->err)
		stripe__free(&slot->stripe);
	else
		*stripe = slot->stripe;
	slot->stripe = (struct stripe){ 0 };
	slot->summary = NULL;
	return !slot->err;
}
