// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/tail_calls.h"

/*
 * Tail calls nest, up to these lengths of a chain. An interpreter whose handlers
 * jump to one another would otherwise get a call path for every order of them.
 */
#define MAX_CYCLING_CHAIN 8
#define MAX_CHAIN 256

/* The top frame is setjmp's. A longjmp will come back to its return address. */
static int add_setjmp_site(struct stack *stack)
{
	size_t depth = stack__top_chain(stack);
	struct setjmp_site site = { stack->frames.items[depth].return_to, depth,
				    stack->saved_pointer };
	struct setjmp_site *known = stack->setjmp_sites.items;

	if (site.return_to == ANY_ADDRESS || !depth)
		return 0;
	for (size_t i = stack->setjmp_sites.count; i-- && known[i].depth >= depth;)
		if (known[i].return_to == site.return_to) {
			known[i] = site;
			return 0;
		}
	return vector__push(&stack->setjmp_sites, site);
}

int tail_calls__open_frame(struct stack *stack, const struct frame *frame,
			   const struct branch *arrival)
{
	int err;

	if (unlikely(stack->frames.count >= MAX_CALL_DEPTH)) {
		err = stack__report_error(stack, STACK_TOO_DEEP, arrival);
		return err ?: stack__restart(stack, arrival->target, arrival->to);
	}
	err = stack__open(stack, frame, arrival->target, arrival->to);
	if (!err && unlikely(arrival->traits & TRAIT_TO_SETJMP))
		err = add_setjmp_site(stack);
	return err;
}

/*
 * How many frames stay under a new tail call. If the function that jumps has an
 * earlier frame in the chain, the new call becomes a child of that one.
 */
static size_t depth_for_tail_call(struct stack *stack)
{
	size_t top = stack->frames.count - 1, start = stack__top_chain(stack), first = top;
	struct frame *frames = stack->frames.items;

	frames[start].flat |= top - start >= MAX_CHAIN;
	/* An interpreter that was entered in its middle may be waiting for a return: it stays. */
	while (first > start && !frames[first].entered_inside)
		first--;
	for (size_t i = first; i < top && !frames[start].flat; i++) {
		if (frames[i].path->symbol != frames[top].path->symbol)
			continue;
		if (top - start <= MAX_CYCLING_CHAIN)
			return i + 1;
		frames[start].flat = true;
	}
	return (frames[start].flat ? start : top) + 1;
}

static struct frame jump_frame(const struct stack *stack, struct location site, uint64_t sample)
{
	return (struct frame){ .kind = FRAME_TAIL_CALL,
			       .flags = CALL_IS_JUMP | CALL_NO_RETURN,
			       .return_to = stack__top(stack)->return_to,
			       .site = site,
			       .sample = sample };
}

size_t tail_calls__find(const struct stack *stack, const struct symbol *function)
{
	size_t start = stack__top_chain(stack);

	for (size_t i = stack->frames.count; i-- > start;)
		if (stack->frames.items[i].path->symbol == function)
			return i + 1;
	return 0;
}

int tail_calls__resync(struct stack *stack, struct location site)
{
	const struct frame *top = stack__top(stack);
	struct symbol *function = function_at(site);
	struct frame frame;
	size_t depth;
	int err;

	if (likely(function == top->path->symbol) || is_unknown(site) || !frame__is_call(top) ||
	    function->kind != SYMBOL_FUNCTION || stack->frames.count >= MAX_CALL_DEPTH)
		return 0;
	depth = tail_calls__find(stack, function);
	if (depth)
		return stack__unwind(stack, depth);
	if (function->possible_owner && function->possible_owner == top->path->symbol)
		return 0;
	frame = jump_frame(stack, (struct location){ 0 }, stack->sample);
	frame.flags |= CALL_NOT_SEEN;
	err = stack__unwind(stack, depth_for_tail_call(stack));
	return err ?: stack__open(stack, &frame, site, 0);
}

int tail_calls__enter(struct stack *stack, struct location site, uint64_t sample,
		      const struct branch *arrival)
{
	struct frame frame;
	int err = tail_calls__resync(stack, site);

	/* A jump inside the signal trampoline has no call to continue. */
	if (err || !frame__is_call(stack__top(stack)))
		return err;
	frame = jump_frame(stack, site, sample);
	frame.entered_inside = is_generated(arrival->target) && !is_unknown(arrival->target) &&
			       arrival->target.offset;
	err = stack__unwind(stack, depth_for_tail_call(stack));
	return err ?: tail_calls__open_frame(stack, &frame, arrival);
}
