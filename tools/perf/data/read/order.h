/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sorts records by time, in bounded memory. All zeros but for the budget is an empty queue. */
#pragma once

#include "base/vector.h"
#include "data/read/raw_record.h"

struct order {
	size_t budget; /* past this many bytes, the oldest records leave whatever may yet come */
	size_t held;
	uint64_t safe_time; /* nothing older will come */
	uint64_t newest_of_round, newest_of_last_round;
	uint64_t runs_made;
	VECTOR(struct run_head) heap;
	VECTOR(uint8_t) open_run;
	uint64_t open_run_time;
	struct run *spent;
};

/* These return 0 or -ENOMEM. */
int order__add(struct order *order, const struct raw_record *raw);
/* Makes those just added ready to be taken; it happens by itself before long. */
int order__close_run(struct order *order);
int order__end_round(struct order *order);
int order__end_input(struct order *order);

/* The oldest record, if its turn has come. It lasts until the next call. */
const struct raw_record *order__take(struct order *order);
void order__free(struct order *order);
