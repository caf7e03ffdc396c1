/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The code that a trace executed, and how often, summed over all its threads and processes. */
#pragma once

#include "base/hash.h"
#include "base/vector.h"
#include "machine/edge.h"

/*
 * Each instruction in the range was executed @count times. No branch in it was taken,
 * but the last instruction if it has a branch_length. Ranges may overlap.
 */
struct executed_range {
	struct location start; /* its symbol is never NULL */
	uint32_t size; /* in bytes */
	uint32_t insns;
	uint16_t flags; /* enum branch_flag of that last branch */
	uint8_t branch_length; /* 0 if an interrupt or a gap ended the range */
	struct location target; /* of that branch; zeros if there is none, or it is unknown */
	uint64_t count;
};

/* All zeros is an empty one. */
struct executed {
	VECTOR(struct executed_range *) ranges;
	struct hash by_content;
	struct arena memory;
};

/* Counts @code, which @branch follows or ends. 0 or -ENOMEM. */
int executed__add(struct executed *executed, const struct straight_code *code,
		  const struct branch *branch, uint64_t count);
/* By the name of the dso, and then by address. */
void executed__sort(struct executed *executed);
void executed__free(struct executed *executed);
