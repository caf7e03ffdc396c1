/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Most short calls take exactly the same branches as an earlier call from the same path.
 * Such a call is remembered whole, with its callees. When its tokens come again, its steps
 * are copied, and no frame is opened. Its costs reach the totals later, once for all repeats.
 *
 * This only serves where the calls need not be reported one by one.
 */
#pragma once

#include <string.h>

#include "calls/step_batch.h"
#include "calls/step_rule.h"

#define KNOWN_CALL_MAX_STEPS 128
#define KNOWN_CALL_SET_BITS 13
#define KNOWN_CALL_WAYS 3
#define KNOWN_CALL_PREFETCH_SIZE 256

struct known_call {
	const struct call_path *caller;
	uint64_t repeats; /* whose costs are not yet in the totals */
	uint64_t repeats_when_aged; /* the repeats since then tell whether it is worth its place */
	uint64_t insns;
	uintptr_t next_call, next_set; /* what was found after it last time; only to prefetch */
	uint16_t count; /* of its steps, from the call instruction through the return */
	uint16_t calls; /* itself and all below it */
	uint16_t depth; /* the most frames that it has open */
	struct step *steps; /* they lie after the tokens */
	uint32_t tokens[];
};

/* The calls whose caller and first tokens have the same hash. Each has a place called a way. */
struct known_call_set {
	struct known_call *ways[KNOWN_CALL_WAYS]; /* those in use come first */
	/* Of each way's call, so that a wrong one can be ruled out without reading it. */
	uint8_t counts[KNOWN_CALL_WAYS]; /* 0 if the way is free */
	uint8_t last_tokens[KNOWN_CALL_WAYS]; /* only the low byte */
	uint16_t candidate; /* a digest of the last call that was not known */
};

_Static_assert(KNOWN_CALL_MAX_STEPS <= UINT8_MAX, "a set has a byte for each count");

/* All zeros is an empty one. */
struct known_calls {
	struct known_call_set sets[1 << KNOWN_CALL_SET_BITS];
	struct known_call *last_found; /* NULL if there is none, or it may have been freed */

	/* In a large program, few calls repeat, and looking them up costs more than it saves. */
	uint64_t repeated_steps, misses; /* since the last review */
	uint64_t rest_until; /* the sample id before which they are not used */
	unsigned int poor_reviews; /* in a row */
};

/* It reads four tokens, which may lie past the call's end. */
static inline struct known_call_set *known_calls__set(struct known_calls *known,
						      const struct call_path *caller,
						      const uint32_t *tokens)
{
	uint64_t pairs[2], mixed;

	memcpy(pairs, tokens, sizeof(pairs));
	mixed = ((uintptr_t)caller + pairs[0]) * 0x9e3779b97f4a7c15ULL +
		pairs[1] * 0xc2b2ae3d27d4eb4fULL;
	return &known->sets[mixed >> (64 - KNOWN_CALL_SET_BITS)];
}

/* Calls mostly come in the same order as before, and the next is seldom in the CPU's cache. */
static inline void known_calls__prefetch_next(struct known_calls *known, struct known_call *call,
					      const struct known_call_set *set)
{
	__builtin_prefetch((void *)call->next_set);
	for (size_t offset = 0; offset < KNOWN_CALL_PREFETCH_SIZE; offset += 64)
		__builtin_prefetch((void *)(call->next_call + offset));
	if (known->last_found) {
		known->last_found->next_call = (uintptr_t)call;
		known->last_found->next_set = (uintptr_t)set;
	}
	known->last_found = call;
}

/* The known call with which the @count @tokens start, or NULL. */
static inline struct known_call *known_calls__find(struct known_calls *known,
						   const struct call_path *caller,
						   const uint32_t *tokens, size_t count)
{
	const struct known_call_set *set = known_calls__set(known, caller, tokens);

	for (size_t way = 0; way < KNOWN_CALL_WAYS && set->counts[way]; way++) {
		struct known_call *call = set->ways[way];
		size_t length = set->counts[way];

		if (length <= count && set->last_tokens[way] == (uint8_t)tokens[length - 1] &&
		    !memcmp(call->tokens, tokens, length * sizeof(*tokens)) &&
		    call->caller == caller) {
			known_calls__prefetch_next(known, call, set);
			known->repeated_steps += call->count;
			return call;
		}
	}
	known->misses++;
	return NULL;
}

/* Whether to use them for the steps from @sample on. The result does not depend on it. */
bool known_calls__are_useful(struct known_calls *known, uint64_t sample);

/* A call that has just been followed step by step. */
struct seen_call {
	const struct call_path *caller;
	const uint32_t *tokens;
	const struct step *steps;
	size_t count;
	uint64_t calls;
};

/* Remembers the call in @set, unless the others there are more useful or memory runs out. */
void known_calls__add(struct known_call_set *set, const struct seen_call *seen,
		      struct step_rule *rules, struct call_tree *tree);
/* Adds the costs of all repeats to the rules, call paths and loops, and forgets the calls. */
void known_calls__settle(struct known_calls *known, struct step_rule *rules,
			 struct call_tree *tree);
void known_calls__free(struct known_calls *known);
