/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where in its code each function was active: the ranges that a trace went
 * through, and the places of samples. function_lines.h turns that into counts
 * by line. All zeros is empty.
 */
#pragma once

#include "base/hash.h"
#include "base/vector.h"
#include "machine/branch.h"

/* Consecutive instructions, each executed @count times. Ranges may overlap. */
struct active_range {
	struct location start;
	uint32_t size;
	uint8_t branch_length; /* of the last instruction if that is a taken branch; otherwise 0 */
	uint16_t flags; /* enum branch_flag of that branch, or 0 */
	struct location target; /* of that branch; it may have no symbol */
	uint64_t count;
};

struct sampled_place {
	struct location at; /* with a @callee, this is within the call instruction */
	struct symbol *callee; /* NULL unless the place is a frame of call chains */
	uint64_t period;
	size_t sequence; /* orders places of one address the same way in every export */
};

/* It includes the function's cold parts. */
struct function_activity {
	VECTOR(struct active_range) ranges; /* in the order of adding, which should be by address */
	VECTOR(struct sampled_place *) places; /* by address, after activity__sort() */
};

struct activity {
	struct hash functions; /* struct function_activity, by symbol */
	VECTOR(struct symbol *) order; /* those functions, as they were first added */
	struct hash places; /* struct sampled_place, by location and callee */
	struct arena arena;
};

/* These return 0 or -ENOMEM, and ignore a location that has no symbol. */
int activity__add_range(struct activity *activity, const struct active_range *range);
int activity__add_period(struct activity *activity, struct location at, struct symbol *callee,
			 uint64_t period);

void activity__sort(struct activity *activity);
/* Never NULL. */
const struct function_activity *activity__of(const struct activity *activity,
					     const struct symbol *function);
/* Leaves it empty. */
void activity__free(struct activity *activity);
