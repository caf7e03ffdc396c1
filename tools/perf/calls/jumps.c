// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Calls, and the jumps that stand for them.
 *
 * A call or a jump into a PLT entry or a thunk is held as a transfer until the
 * flow comes out at a real function, and then counts as if it had gone there
 * directly. The stubs' own branches are the caller's.
 */
#include "calls/frames.h"

/* A longer chain of tail calls that cycles would give a path for every order of its functions. */
#define MAX_CYCLING_CHAIN 8
#define MAX_CHAIN 256

/* longjmp will come back to this call's return address. */
static int note_landing(struct stack *stack)
{
	size_t depth = stack__chain_start(stack, stack->frames.count - 1);
	struct landing landing = { stack->frames.items[depth].return_to, depth };

	if (landing.address == ANY_ADDRESS || !depth)
		return 0;
	for (size_t i = stack->landings.count; i-- && stack->landings.items[i].depth >= depth;)
		if (stack->landings.items[i].address == landing.address)
			return 0;
	return vector__push(&stack->landings, landing);
}

static int open_call(struct call_stack *calls, const struct frame *frame,
		     const struct branch *arrival)
{
	int result = 0;

	if (unlikely(calls->stack.frames.count >= MAX_CALL_DEPTH))
		return frames__doubt(calls, DOUBT_TOO_DEEP, arrival)   ?:
			       frames__unwind(calls, &calls->stack, 0) ?:
			       frames__open_unseen(calls, arrival->target, arrival->to, 0);
	result = frames__open(calls, frame, arrival->target, arrival->to);
	if (!result && unlikely(arrival->traits & TRAIT_TO_SETJMP))
		result = note_landing(&calls->stack);
	return result;
}

/* How many frames stay under a new tail call: a cycle goes back to the jumper's earlier frame. */
static size_t depth_for_tail_call(struct stack *stack)
{
	size_t top = stack->frames.count - 1, start = stack__chain_start(stack, top);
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

static int tail_call(struct call_stack *calls, const struct transfer *jump,
		     const struct branch *arrival)
{
	struct stack *stack = &calls->stack;
	struct frame frame = { .kind = FRAME_TAIL_CALL,
			       .flags = CALL_IS_JUMP | CALL_NO_RETURN,
			       .return_to = stack__top(stack)->return_to,
			       .site = jump->site,
			       .sample = jump->sample };

	/* The code that returns from a signal is in no call of its own. */
	if (!frame__is_call(stack__top(stack)))
		return 0;
	return frames__unwind(calls, stack, depth_for_tail_call(stack)) ?:
		       open_call(calls, &frame, arrival);
}

/* A jump back into a function that seemed to have made a tail call: that was its own code. */
static int rejoin(struct call_stack *calls, const struct symbol *function)
{
	struct stack *stack = &calls->stack;
	size_t start = stack__chain_start(stack, stack->frames.count - 1);

	for (size_t i = stack->frames.count; i-- > start;)
		if (stack->frames.items[i].path->symbol == function)
			return frames__unwind(calls, stack, i + 1);
	return 0;
}

/* Another coroutine has stopped in this same code, and goes on just after the jump. */
static bool is_inlined_switch(const struct call_stack *calls, const struct transfer *jump,
			      const struct branch *arrival)
{
	return arrival->to == jump->return_to &&
	       parking__first_waiter(calls->parking, WAITS_IN_FUNCTION,
				     (uintptr_t)function_at(arrival->target));
}

static int finish_jump(struct call_stack *calls, const struct transfer *jump,
		       const struct branch *arrival)
{
	const struct stack *stack = &calls->stack;
	const struct frame *top = stack__top(stack);
	bool indirect = (jump->traits & TRAIT_INDIRECT) || jump->through_stub;
	bool frame_live = jump->traits & TRAIT_FRAME_LIVE;
	struct symbol *source = function_at(jump->site), *target = function_at(arrival->target);

	if ((jump->traits & TRAIT_AFTER_POP) && !calls->switched && arrival->to == top->return_to)
		return frames__return(calls, stack__chain_start(stack, stack->frames.count - 1));
	if (indirect && calls->switched &&
	    (source != target || is_inlined_switch(calls, jump, arrival)))
		return unwind__far_jump(calls, arrival);
	if (source == target && !(indirect && !frame_live && is_function_start(arrival->target)))
		return 0;
	if (is_function_start(arrival->target)) {
		bool cold_part = jump->conditional &&
				 arrival->target.symbol->possible_owner == source;

		return frame_live || cold_part ? 0 : tail_call(calls, jump, arrival);
	}
	if (target == top->path->symbol)
		return 0;
	if (is_unknown(arrival->target) && !frame_live && arrival->to != top->return_to)
		return tail_call(calls, jump, arrival);
	return indirect ? unwind__far_jump(calls, arrival) : rejoin(calls, target);
}

/* The transfer has come out of its stubs, if it took any. */
static int arrive(struct call_stack *calls, const struct branch *arrival)
{
	struct transfer transfer = calls->transfer;
	struct frame frame = { .return_to = transfer.return_to,
			       .site = transfer.site,
			       .sample = transfer.sample };

	if (transfer.lazy) {
		calls->transfer.lazy = false;
		/* A page fault on the resolver's first instruction is no signal. */
		calls->left_at = arrival->to;
		return frames__open_hidden(calls, FRAME_RESOLVER, ANY_ADDRESS, transfer.site);
	}
	calls->transfer.kind = TRANSFER_NONE;
	return transfer.kind == TRANSFER_CALL ? open_call(calls, &frame, arrival) :
						finish_jump(calls, &transfer, arrival);
}

static int follow_transfer(struct call_stack *calls, const struct branch *branch, bool is_call)
{
	uint16_t stub_traits = is_call ? TRAIT_TO_STUB : TRAIT_TO_STUB | TRAIT_TO_RETURN_THUNK;

	if (calls->transfer.kind == TRANSFER_NONE)
		calls->transfer = (struct transfer){
			.kind = is_call ? TRANSFER_CALL : TRANSFER_JUMP,
			.conditional = branch->flags & BRANCH_CONDITIONAL,
			.traits = branch->traits,
			.return_to = branch->from + branch->length,
			.sample = calls->stack.sample,
			.site = branch->source,
		};
	if (!(branch->traits & stub_traits))
		return arrive(calls, branch);
	calls->transfer.through_stub = true;
	calls->transfer.lazy |= !!(branch->traits & TRAIT_TO_LAZY_STUB);
	return 0;
}

int jumps__call(struct call_stack *calls, const struct branch *branch)
{
	calls->switched = false;
	return follow_transfer(calls, branch, true);
}

int jumps__jump(struct call_stack *calls, const struct branch *branch)
{
	int result = 0;

	/* The resolver ends by jumping to the function that it has found. */
	if (stack__top(&calls->stack)->kind == FRAME_RESOLVER &&
	    (branch->traits & TRAIT_INDIRECT) && calls->transfer.kind == TRANSFER_NONE) {
		calls->switched = false;
		result = frames__close_hidden(calls);
	}
	return result ?: follow_transfer(calls, branch, false);
}
