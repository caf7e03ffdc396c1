/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The frames of a call chain as the text and the handlers show them, with inlined functions. */
#pragma once

#include "session/sample.h"

struct chain_options {
	uint64_t max_stack; /* the most frames to show, not counting inlined ones */
	/* By default, only stacks that were unwound by DWARF show inlined functions. */
	enum { INLINE_IF_UNWOUND, INLINE_ALWAYS, INLINE_NEVER } inlining;
};

/* Set the first two fields, and leave the others zero. */
struct frame_walk {
	const struct sample *sample;
	const struct chain_options *options;

	/* The present frame. An inlined function has the address of the one that it lies in. */
	const struct chain_frame *frame;
	const struct inlined_copy *copy; /* the inlined function, or NULL for the real one */
	const struct inlined_copy *callee; /* the inlined function that it calls, or NULL */
};

/* Goes to the next frame, innermost first. False when there is none. */
bool frame_walk__next(struct frame_walk *walk);
/* A walk that has just reached frame @index of the chain. */
struct frame_walk frame_walk__at(const struct sample *sample, const struct chain_options *options,
				 size_t index);
/* NULL where perf would know no symbol. */
const char *frame_walk__name(const struct frame_walk *walk);
struct source_line frame_walk__source_line(const struct frame_walk *walk);
