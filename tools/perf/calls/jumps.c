// SPDX-License-Identifier: GPL-2.0-or-later
/* Below, @arrival is the last branch of a transfer: the one that reaches a real function. */
#include "calls/jumps.h"

#include "calls/unwind.h"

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
	struct setjmp_site site = { stack->frames.items[depth].return_to, depth };
	const struct setjmp_site *known = stack->setjmp_sites.items;

	if (site.return_to == ANY_ADDRESS || !depth)
		return 0;
	for (size_t i = stack->setjmp_sites.count; i-- && known[i].depth >= depth;)
		if (known[i].return_to == site.return_to)
			return 0;
	return vector__push(&stack->setjmp_sites, site);
}

static int open_call(struct stack *stack, const struct frame *frame, const struct branch *arrival)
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
	size_t top = stack->frames.count - 1, start = stack__top_chain(stack);
	struct frame *frames = stack->frames.items;

	frames[start].flat |= top - start >= MAX_CHAIN;
	for (size_t i = start; i < top && !frames[start].flat; i++) {
		if (frames[i].path->symbol != frames[top].path->symbol)
			continue;
		if (top - start <= MAX_CYCLING_CHAIN)
			return i + 1;
		frames[start].flat = true;
	}
	return (frames[start].flat ? start : top) + 1;
}

static int tail_call(struct stack *stack, const struct transfer *jump, const struct branch *arrival)
{
	struct frame frame = { .kind = FRAME_TAIL_CALL,
			       .flags = CALL_IS_JUMP | CALL_NO_RETURN,
			       .return_to = stack__top(stack)->return_to,
			       .site = jump->site,
			       .sample = jump->sample };

	/* A jump inside the signal trampoline: there is no call for it to continue. */
	if (!frame__is_call(stack__top(stack)))
		return 0;
	return stack__unwind(stack, depth_for_tail_call(stack)) ?:
								  open_call(stack, &frame, arrival);
}

/* A jump back into the middle of @function shows that its "tail calls" were its own code. */
static int undo_tail_calls(struct stack *stack, const struct symbol *function)
{
	size_t start = stack__top_chain(stack);

	for (size_t i = stack->frames.count; i-- > start;)
		if (stack->frames.items[i].path->symbol == function)
			return stack__unwind(stack, i + 1);
	return 0;
}

/* Another coroutine has stopped in this same code, and goes on just after the jump. */
static bool is_inlined_switch(const struct call_stack *calls, const struct transfer *jump,
			      const struct branch *arrival)
{
	return arrival->to == jump->return_to &&
	       parking__find(calls->parking, RESUME_IN_FUNCTION,
			     (uintptr_t)function_at(arrival->target));
}

static int finish_jump(struct call_stack *calls, const struct transfer *jump,
		       const struct branch *arrival)
{
	struct stack *stack = &calls->stack;
	const struct frame *top = stack__top(stack);
	bool indirect = (jump->traits & TRAIT_INDIRECT) || jump->through_stub;
	bool frame_live = jump->traits & TRAIT_FRAME_LIVE;
	struct symbol *source = function_at(jump->site), *target = function_at(arrival->target);

	/* "pop %reg; jmp *%reg" is a return. */
	if ((jump->traits & TRAIT_AFTER_POP) && !calls->switched && arrival->to == top->return_to)
		return stack__return(stack, stack__top_chain(stack));
	if (indirect && calls->switched &&
	    (source != target || is_inlined_switch(calls, jump, arrival)))
		return unwind__nonlocal_jump(calls, arrival);
	/* Inside a function, only an indirect jump to its start, with no frame left, is a call. */
	if (source == target && !(indirect && !frame_live && is_function_start(arrival->target)))
		return 0;
	if (is_function_start(arrival->target)) {
		bool cold_part = jump->conditional &&
				 arrival->target.symbol->possible_owner == source;

		return frame_live || cold_part ? 0 : tail_call(stack, jump, arrival);
	}
	if (target == top->path->symbol)
		return 0;
	if (is_unknown(arrival->target) && !frame_live && arrival->to != top->return_to)
		return tail_call(stack, jump, arrival);
	return indirect ? unwind__nonlocal_jump(calls, arrival) : undo_tail_calls(stack, target);
}

/* The transfer has come out of its stubs, if it took any. */
static int finish_transfer(struct call_stack *calls, const struct branch *arrival)
{
	struct stack *stack = &calls->stack;
	struct transfer transfer = stack->transfer;
	struct frame frame = { .return_to = transfer.return_to,
			       .site = transfer.site,
			       .sample = transfer.sample };

	if (transfer.lazy) {
		stack->transfer.lazy = false;
		/* Resuming here after a page fault must not be taken for a signal. */
		calls->departure.ip = arrival->to;
		return stack__open_pseudo(stack, FRAME_RESOLVER, ANY_ADDRESS, transfer.site);
	}
	stack->transfer.kind = TRANSFER_NONE;
	if (transfer.kind == TRANSFER_CALL)
		return open_call(stack, &frame, arrival);
	return finish_jump(calls, &transfer, arrival);
}

/* Starts a transfer, or continues the one that is under way. */
static int follow_transfer(struct call_stack *calls, const struct branch *branch, bool is_call)
{
	uint16_t stub_traits = is_call ? TRAIT_TO_STUB : TRAIT_TO_STUB | TRAIT_TO_RETURN_THUNK;
	struct transfer *transfer = &calls->stack.transfer;

	if (transfer->kind == TRANSFER_NONE)
		*transfer = (struct transfer){
			.kind = is_call ? TRANSFER_CALL : TRANSFER_JUMP,
			.conditional = branch->flags & BRANCH_CONDITIONAL,
			.traits = branch->traits,
			.return_to = branch->from + branch->length,
			.sample = calls->stack.sample,
			.site = branch->source,
		};
	if (!(branch->traits & stub_traits))
		return finish_transfer(calls, branch);
	transfer->through_stub = true;
	transfer->lazy |= !!(branch->traits & TRAIT_TO_LAZY_STUB);
	return 0;
}

int jumps__call(struct call_stack *calls, const struct branch *branch)
{
	calls->switched = false;
	return follow_transfer(calls, branch, true);
}

int jumps__jump(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;

	/* The resolver ends by jumping to the function that it has found. */
	if (stack__top(stack)->kind == FRAME_RESOLVER && (branch->traits & TRAIT_INDIRECT) &&
	    stack->transfer.kind == TRANSFER_NONE) {
		int err = stack__close_pseudo(stack);

		if (err)
			return err;
		calls->switched = false;
	}
	return follow_transfer(calls, branch, false);
}
