/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Newer kernels can defer unwinding the user stack until the thread returns to
 * user mode. The sample's call chain then ends with a marker and a cookie, and
 * the user part comes later, in a record with the same cookie.
 *
 * While a sample waits for its user part, it and all later records are held in a
 * queue, so that they are still delivered in the order of their times.
 */
#pragma once

#include "base/hash.h"
#include "data/read/parser.h"

/* All zeros is an empty queue. */
struct deferred {
	struct held_record *oldest; /* NULL if the queue is empty */
	struct held_record *newest; /* valid only while @oldest is not NULL */
	struct held_record *taken; /* the last one returned, which its parsed form points into */
	struct hash waiting; /* the user chains that have not arrived, by cookie */
	size_t held; /* bytes in queued records and in user chains */
	uint64_t joined[2 * RECORD_WORDS_MAX]; /* the whole call chain of @taken */
};

static inline bool deferred__is_needed(const struct record *record)
{
	const struct sample_fields *sample = &record->sample;

	return record->kind == RECORD_SAMPLE && sample->callchain_size >= 2 &&
	       sample->callchain[sample->callchain_size - 2] == CONTEXT_USER_DEFERRED;
}

/* Queues a copy of @raw, of which @record is the parsed form. */
int deferred__hold(struct deferred *deferred, const struct raw_record *raw,
		   const struct record *record);
/* Adds the user part of a chain, from a RECORD_TYPE_DEFERRED_CALLCHAIN record. */
int deferred__supply(struct deferred *deferred, const struct raw_record *raw);
/*
 * Removes the oldest record and parses it into @record. Returns false if there is none, or if it
 * must still wait. With @ending, the input is over and nothing waits.
 */
bool deferred__take(struct deferred *deferred, bool ending, struct parser *parser,
		    struct record *record);
void deferred__free(struct deferred *deferred);
