/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's records from all the files of a recording, in the order of their times. */
#pragma once

#include "data/read/catalog.h"
#include "data/read/order.h"
#include "data/read/stream.h"

struct lane {
	struct stream stream;
	uint64_t time; /* of the last record read */
};

/* Fill in the lanes, zero the rest, and call timeline__start(). */
struct timeline {
	VECTOR(struct lane) lanes; /* those that have not ended */
	struct catalog *catalog; /* its info gets the counts */
	struct order order;
	struct raw_record unsorted;
	bool sorts, obeys_rounds;
	size_t lane, turn_left;
	uint64_t time;
};

void timeline__start(struct timeline *timeline, struct catalog *catalog);
/* Returns 1 and an identified record that lasts until the next call, 0 at the end, or -errno. */
int timeline__next(struct timeline *timeline, const struct raw_record **raw);
/* Takes back the last record, whose last @hidden_size bytes turned out to be further records. */
int timeline__uncover(struct timeline *timeline, const struct raw_record *raw, size_t hidden_size);
void timeline__free(struct timeline *timeline);
