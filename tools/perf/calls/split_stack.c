// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/split_stack.h"

/* Segments are not removed when their frames are unwound, but here. */
static const struct split_segment *innermost_segment(struct stack *stack)
{
	for (; stack->segments.count; stack->segments.count--) {
		const struct split_segment *segment = vector__last(&stack->segments);

		if (segment->depth <= stack->frames.count &&
		    stack->frames.items[segment->depth - 1].id == segment->id)
			return segment;
	}
	return NULL;
}

int split_stack__enter_body(struct stack *stack, uint64_t return_to)
{
	size_t depth = stack__top_chain(stack);
	const struct frame *frame = &stack->frames.items[depth];
	struct split_segment segment = { .depth = depth,
					 .id = frame[-1].id,
					 .allocator = stack__top(stack)->path->symbol,
					 .body_returns_to = return_to,
					 .allocator_returns_to = frame->return_to,
					 .site = frame->site };

	innermost_segment(stack);
	return vector__push(&stack->segments, segment) ?: stack__unwind(stack, depth);
}

bool split_stack__leaves_body(struct stack *stack, const struct branch *branch)
{
	const struct split_segment *segment = innermost_segment(stack);

	return segment && (branch->to == segment->body_returns_to ||
			   (!is_unknown(branch->target) && !is_function_start(branch->target) &&
			    function_at(branch->target) == segment->allocator));
}

int split_stack__leave_body(struct stack *stack, const struct branch *branch)
{
	struct split_segment segment = stack->segments.items[--stack->segments.count];
	struct frame frame = { .flags = CALL_NOT_SEEN,
			       .return_to = segment.allocator_returns_to,
			       .site = segment.site,
			       .sample = stack->sample };

	return stack__unwind(stack, segment.depth) ?:
		       stack__open(stack, &frame, branch->target, branch->to);
}
