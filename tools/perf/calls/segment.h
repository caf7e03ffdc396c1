/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Most calls begin and end within a few steps, and all that there is to say about them
 * follows from those steps. A sink may ask for such calls to be "implied": they are not
 * reported, and the steps only carry a mark where a call opens or closes.
 *
 * A segment is a series of steps in one batch whose whole effect on the stack is in their
 * marks. Anything else that happens to the stack starts a new one. A call is implied if it
 * opens and closes in the same segment. Any other is reported as usual when it ends, though
 * its opening may have a mark. compact/format/implied_calls.c turns marks back into calls.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a step does after it is counted. A mark from 1 to MARK_MOST_CLOSED closes that many calls. */
enum step_mark {
	MARK_MOST_CLOSED = 7,
	MARK_OPENS = 8, /* a call, whose path is that of the next step. These two may be added: */
	MARK_AFTER_STUB = 1, /* its call_sample is the step before, which went to a stub */
	MARK_TAIL_CALL = 2, /* its flags are CALL_IS_JUMP | CALL_NO_RETURN, and not 0 */
};

/* A stack's state between two steps. */
struct stack_position {
	uint64_t branches, insns;
	uint64_t last_call; /* the id of the newest call of any thread */
	uint64_t top_call; /* the id of the top frame */
	uint64_t time;
	uint32_t depth;
	uint8_t top_flags;
};

struct segment {
	uint32_t first_step; /* its position in the batch */
	uint32_t implied; /* the number of its implied calls; the last segment's may be 0 */
	struct stack_position start;
	struct stack_position end; /* so far; valid between two calls of call_stack__steps() */
};
