/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Newer kernels can put off unwinding the user's stack until the thread goes
 * back to it. The sample's chain then ends with a marker and a cookie, and the
 * rest comes later, in a record with that cookie.
 *
 * A sample that waits for its chain holds up all that follows it, so that time
 * never runs backwards. All zeros is an empty queue.
 */
#pragma once

#include "base/hash.h"
#include "data/read/parser.h"

struct deferred {
	struct held_record *oldest, *newest, *taken;
	struct hash waiting; /* by cookie */
	size_t held;
	uint64_t joined[2 * RECORD_WORDS_MAX];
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
/* Takes in the record with the rest of a chain. */
int deferred__supply(struct deferred *deferred, const struct raw_record *raw);
/* Parses the oldest record if it need not wait, or if @ending says that nothing more will come. */
bool deferred__take(struct deferred *deferred, bool ending, struct parser *parser,
		    struct record *record);
void deferred__free(struct deferred *deferred);
