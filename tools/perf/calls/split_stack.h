/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * With -fsplit-stack, a function that needs a new stack segment does this:
 *
 *	f:	call __morestack	allocates the segment, and calls "body"
 *		ret
 *	body:	...
 *		ret			to __morestack, which frees the segment
 *
 * The body is no new call of f. So __morestack ends when it calls the body, and opens
 * again, with CALL_NOT_SEEN, when the body is left. Private to this folder.
 */
#pragma once

#include "calls/stack.h"

/* Whether @to is one byte past the return address of @frame, in the function that called it. */
static inline bool split_stack__is_body(const struct frame *frame, uint64_t to,
					struct location target)
{
	return to == frame->return_to + 1 && !is_unknown(target) &&
	       function_at(frame->site) == function_at(target);
}

/* The top frame calls the body of its caller, with the return address @return_to. */
int split_stack__enter_body(struct stack *stack, uint64_t return_to);
/* Whether a return, or an exception, goes from a body back to its __morestack. */
bool split_stack__leaves_body(struct stack *stack, const struct branch *branch);
int split_stack__leave_body(struct stack *stack, const struct branch *branch);
