/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Walks a real x86-64 stack, from a thread's registers and a copy of its memory. It follows
 * the binaries' call frame information, and the frame pointer through code that has none.
 *
 *	do
 *		at = the location of unwinder__address(&unwinder);
 *	while (unwinder__step(&unwinder, at));
 */
#pragma once

#include "machine/dso.h"

enum unwind_state {
	UNWIND_AT_INNERMOST,
	UNWIND_AT_INTERRUPTED, /* the frame before was a signal's */
	UNWIND_AT_CALLER, /* the ip is a return address */
	/* These follow a step that failed. */
	UNWIND_COMPLETE, /* that was the thread's outermost frame */
	UNWIND_LACKS_MEMORY, /* the next frame lies outside the copy */
	UNWIND_LOST, /* nothing describes the code, or the stack makes no sense */
};

/* Set the first three fields, and leave the state 0. */
struct unwinder {
	uint64_t registers[DWARF_REGISTER_COUNT];
	/* Reads 8 bytes of the process. False if the copy does not have them. */
	bool (*read)(const void *memory, uint64_t address, uint64_t *word);
	const void *memory;
	enum unwind_state state;
};

/* An address in the frame's present instruction. For a caller, that is its call. */
static inline uint64_t unwinder__address(const struct unwinder *unwinder)
{
	return unwinder->registers[DWARF_IP] - (unwinder->state == UNWIND_AT_CALLER);
}

/* Goes on to the caller. @at is the location of unwinder__address(). False if there is none. */
bool unwinder__step(struct unwinder *unwinder, struct location at);
/* The same in two parts, for a caller that keeps the rules of frequent locations. */
const struct unwind_rule *location__unwind_rule(struct location at);
/* The bytes of stack that the function holds there, with its return address; 0 if not constant. */
uint64_t location__frame_size(struct location at);
bool unwinder__step_by(struct unwinder *unwinder, struct location at,
		       const struct unwind_rule *rule);
