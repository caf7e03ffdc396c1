/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A program takes the same few thousand branches again and again. So the decoders
 * describe each one once, as an edge, and from then on give only its number.
 *
 *	start:	mov	...	\
 *		jz	a	 |  straight code: no branch in it is taken, but the last
 *		add	...	 |
 *		call	f	/   the edge's branch
 *
 * Only ordinary jumps, calls and returns between readable code are edges.
 */
#pragma once

#include "machine/branch.h"

/* Consecutive instructions that were all executed. */
struct straight_code {
	struct location start; /* valid if size is not 0 */
	uint32_t size; /* in bytes */
	uint32_t insns;
};

struct edge {
	struct branch branch; /* its time and cycles are 0 */
	struct straight_code code; /* ends with the branch instruction */
};

/* A decoded trace is an array of tokens. A token is one of these, or the number of an edge. */
enum token {
	TOKEN_ITEM, /* the decoder's next item: anything that is not an edge */
	TOKEN_TICK, /* the next tick; an edge always follows */
	FIRST_EDGE,
};

/* Gives the time of the edges from here on. */
struct tick {
	uint64_t time;
	uint32_t cycles; /* of the next edge alone; an edge without a tick has none */
	uint32_t index; /* of its place in the array that it belongs to */
};

/* An array of tokens has this many more entries after its end, with any values. */
#define TOKENS_READ_AHEAD 8

/* A position in an array of tokens. */
struct token_cursor {
	const uint32_t *next, *end;
	struct tick *tick; /* that of the next TOKEN_TICK */
	uint64_t time; /* of the last tick that was passed */
};
