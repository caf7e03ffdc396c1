/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Counts the jumps back to each loop head.
 *
 * Not every jump back closes a loop: compilers move a rare block to the end of
 * its function, and jump back from there. Such a jump lands on code that was
 * just jumped over. A head that is mostly reached in that way is not a loop.
 */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"
#include "machine/branch.h"

struct loop {
	struct location head; /* the target of the jumps back */
	uint64_t iterations; /* how many there were */
	uint64_t after_skip; /* those that landed on code just jumped over */
};

struct loops {
	VECTOR(struct loop *) all; /* in order of first iteration */
	struct hash by_head;
	struct arena memory;
};

/* The longest forward jump of one call, until the call jumps back before its target. */
struct skipped_code {
	uint64_t from, to;
};

/* Finds or adds the loop. NULL when out of memory. */
struct loop *loops__find(struct loops *loops, struct location head);

/* Counts a jump back to the loop's head, at the address @to, in each of @calls equal calls. */
static inline void loop__iterate(struct loop *loop, struct skipped_code *skipped, uint64_t to,
				 uint64_t calls)
{
	loop->iterations += calls;
	if (to < skipped->to) {
		loop->after_skip += to > skipped->from ? calls : 0;
		*skipped = (struct skipped_code){ 0 };
	}
}

static inline void skipped_code__jump_forward(struct skipped_code *skipped, uint64_t from,
					      uint64_t to)
{
	if (to - from > skipped->to - skipped->from)
		*skipped = (struct skipped_code){ from, to };
}

/* For a direct jump within a function. */
int loops__jump(struct loops *loops, struct skipped_code *skipped, const struct branch *jump);

bool loop__is_real(const struct loop *loop);
void loops__free(struct loops *loops);
