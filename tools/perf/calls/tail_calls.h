/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Opens the frames of functions that are entered by a jump. Private to this folder. */
#pragma once

#include "calls/stack.h"

/* Opens a call of the function that @arrival reaches. @frame is as for stack__open(). */
int tail_calls__open_frame(struct stack *stack, const struct frame *frame,
			   const struct branch *arrival);

/* A jump at @site, whose sample is @sample, has entered the function that @arrival reaches. */
int tail_calls__enter(struct stack *stack, struct location site, uint64_t sample,
		      const struct branch *arrival);

/* The depth whose top is @function's innermost frame in the top chain of tail calls; 0 if none. */
size_t tail_calls__find(const struct stack *stack, const struct symbol *function);

/*
 * A call's parent is the function whose code makes it. Makes that function, the one at
 * @site, the top frame. It may have been reached by a jump into its middle, or by running
 * past the end of the function before it.
 */
int tail_calls__resync(struct stack *stack, struct location site);
