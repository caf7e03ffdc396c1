/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sorts records by time, in bounded memory.
 *
 * A recorder empties each CPU's ring buffer in turn. One such pass over all the
 * rings is a round, and ends with a FINISHED_ROUND record. A record can be older
 * than those of the previous round, but not than those of the round before that.
 *
 * A batch is a sequence of consecutive records whose times do not decrease. The
 * records of one ring are in order, so batches are long, and merging them takes
 * only a small heap.
 */
#pragma once

#include "base/heap.h"
#include "data/read/raw_record.h"

/* To make an empty one, set the budget and zero the rest. */
struct order {
	size_t budget; /* while @held exceeds it, records are released even if it is not safe */
	size_t held; /* bytes in the batches of @heap */
	uint64_t safe_time; /* no record older than this will be added */
	uint64_t newest_of_round; /* the latest time in the current round; 0 while it is empty */
	uint64_t newest_of_last_round; /* the same for the last round that had records */
	uint64_t batches_made; /* numbers them, so that records of equal time keep their order */
	struct heap heap; /* the closed batches, by the time of their next record; none is empty */
	VECTOR(uint8_t) open_batch; /* is being added to, and cannot be taken from yet */
	uint64_t open_batch_time; /* of the last record added */
	struct batch *spent; /* the last one used up; the last record taken may lie in it */
};

/* These return 0 or -ENOMEM. */
int order__add(struct order *order, const struct raw_record *raw);
/* Lets the records just added be taken. The other three call this when they need to. */
int order__close_batch(struct order *order);
int order__end_round(struct order *order);
int order__end_input(struct order *order);

/* The oldest record, valid until the next call; NULL if an older one may still be added. */
const struct raw_record *order__take(struct order *order);
void order__free(struct order *order);
