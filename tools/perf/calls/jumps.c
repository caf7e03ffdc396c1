// SPDX-License-Identifier: GPL-2.0-or-later
/* Below, @arrival is the last branch of a transfer: the one that reaches a real function. */
#include "calls/jumps.h"

#include "calls/split_stack.h"
#include "calls/stripped_v8.h"
#include "calls/tail_calls.h"
#include "calls/unwind.h"

static int tail_call(struct stack *stack, const struct transfer *jump, const struct branch *arrival)
{
	return tail_calls__enter(stack, jump->site, jump->sample, arrival);
}

/* A direct jump into the middle of another function. */
static int jump_inside(struct stack *stack, const struct transfer *jump,
		       const struct branch *arrival)
{
	size_t depth = tail_calls__find(stack, function_at(arrival->target));

	/* If it goes back to a function that seemed to make tail calls, those were its own code. */
	if (depth)
		return stack__unwind(stack, depth);
	/* In a JIT's code this enters a function. Elsewhere it needs a frame only if it makes a call. */
	return is_generated(arrival->target) ? tail_call(stack, jump, arrival) : 0;
}

/* Another coroutine has stopped in this same code, and goes on just after the jump. */
static bool is_inlined_switch(const struct call_stack *calls, const struct transfer *jump,
			      const struct branch *arrival)
{
	return arrival->to == jump->return_to &&
	       parking__find(calls->parking, RESUME_IN_FUNCTION,
			     (uintptr_t)function_at(arrival->target));
}

/*
 * HotSpot unwinds one method at a time, and goes to a handler in its caller. In a recursion
 * that is the same function, so without this the jump would seem to stay in the call.
 */
static bool throws_to_caller(const struct stack *stack, const struct transfer *jump,
			     const struct branch *arrival)
{
	size_t start = stack__top_chain(stack);

	return (jump->traits & TRAIT_PASSES_EXCEPTION) && start && !is_unknown(arrival->target) &&
	       arrival->target.offset && stack->frames.items[start].kind == FRAME_CALL &&
	       function_at(stack->frames.items[start].site) == function_at(arrival->target) &&
	       function_at(jump->site) != function_at(arrival->target);
}

/* The call that --only traces has no known return address, and some code returns by a jump. */
static bool leaves_window(const struct call_stack *calls, const struct transfer *jump,
			  const struct branch *arrival)
{
	return calls->stack.context->has_windows && !stack__top_chain(&calls->stack) &&
	       !calls->switched && (jump->traits & TRAIT_INDIRECT) &&
	       !(jump->traits & TRAIT_FRAME_LIVE) && !is_unknown(arrival->target) &&
	       !is_function_start(arrival->target) &&
	       function_at(arrival->target) != function_at(jump->site);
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
	if (leaves_window(calls, jump, arrival))
		return stack__return(stack, 0);
	if (arrival->to != top->return_to && throws_to_caller(stack, jump, arrival)) {
		calls->switched = false;
		return stack__unwind(stack, stack__top_chain(stack));
	}
	if (indirect && is_generated(jump->site)) {
		/* A JIT also returns by a jump, and moves the stack pointer within one stack. */
		if (arrival->to == top->return_to || source == target)
			calls->switched = false;
		if (arrival->to == top->return_to && frame__is_call(top))
			return stack__return(stack, stack__top_chain(stack));
	}
	if (indirect && calls->switched &&
	    (source != target || stripped_v8__throws_to_builtin(arrival) ||
	     is_inlined_switch(calls, jump, arrival)))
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
	return indirect ? unwind__nonlocal_jump(calls, arrival) : jump_inside(stack, jump, arrival);
}

static int finish_call(struct stack *stack, const struct transfer *call,
		       const struct branch *arrival)
{
	struct frame frame = { .return_to = call->return_to,
			       .site = call->site,
			       .sample = call->sample };
	size_t start = stack__top_chain(stack);

	if (start &&
	    split_stack__is_body(&stack->frames.items[start], arrival->to, arrival->target))
		return split_stack__enter_body(stack, call->return_to);
	return tail_calls__open_frame(stack, &frame, arrival);
}

/* The transfer has come out of its stubs, if it took any. */
static int finish_transfer(struct call_stack *calls, const struct branch *arrival)
{
	struct stack *stack = &calls->stack;
	struct transfer transfer = stack->transfer;

	if (transfer.lazy) {
		stack->transfer.lazy = false;
		/* Resuming here after a page fault must not be taken for a signal. */
		calls->departure.ip = arrival->to;
		return stack__open_pseudo(stack, FRAME_RESOLVER, ANY_ADDRESS, transfer.site);
	}
	stack->transfer.kind = TRANSFER_NONE;
	if (transfer.kind == TRANSFER_CALL)
		return finish_call(stack, &transfer, arrival);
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
	struct stack *stack = &calls->stack;

	if (stack->transfer.kind == TRANSFER_NONE) {
		int err = tail_calls__resync(stack, branch->source);

		if (err)
			return err;
	}
	/* This may be a goroutine's call of its scheduler. */
	if (calls->switched && !is_generated(branch->source)) {
		stack->frames.items[stack__top_chain(stack)].switched = stack->has_switched = true;
		parking__add_thread(calls->parking, &calls->scheduling, stack);
	}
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
