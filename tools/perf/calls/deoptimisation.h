/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Leaving a call that a JIT has handed back to its interpreter. Private to this folder. */
#pragma once

#include "calls/state.h"

/* Whether the top of the stack is V8's interpreter, finishing a call of optimised code. */
bool deoptimisation__is_in_v8(const struct stack *stack, const struct branch *unmatched_return);
/* Follows a return from there. Returns 1 if it did, 0 if the usual rules must, or -errno. */
int deoptimisation__return_in_v8(struct stack *stack, const struct branch *branch);

/* Whether HotSpot's jump leaves the top call for a deoptimised caller. If so, it sets @found. */
bool deoptimisation__leaves_in_hotspot(const struct stack *stack, const struct branch *jump,
				       struct candidate *found);
