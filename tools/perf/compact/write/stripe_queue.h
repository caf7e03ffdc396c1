/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Encodes and compresses stripes on worker threads, and stores them in the order in
 * which they came. So the database is the same for any number of threads.
 */
#pragma once

#include "compact/format/sample_stripe.h"
#include "db/writer.h"

struct stripe_queue;

struct call_rows {
	VECTOR(struct call_row) rows;
};

/* NULL when out of memory. @jobs counts the caller's thread. */
struct stripe_queue *stripe_queue__new(struct db_writer *db, unsigned int jobs);
void stripe_queue__delete(struct stripe_queue *queue);

/* Each takes the rows, which are not empty, and leaves used memory in their place. */
int stripe_queue__add_samples(struct stripe_queue *queue, struct sample_rows *samples);
int stripe_queue__add_calls(struct stripe_queue *queue, enum sequence sequence,
			    struct call_rows *calls);
/* Stores the stripes that are left, then the index and the directories. */
int stripe_queue__finish(struct stripe_queue *queue);
