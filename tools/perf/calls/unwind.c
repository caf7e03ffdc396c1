// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Where did the flow go, when it neither returned to its caller nor made a
 * tail call? The evidence, strongest first:
 *
 * 1. A parked stack was waiting at that address: a coroutine switch.
 * 2. A call of setjmp returned there before: a longjmp.
 * 3. An open call returns there, or has its landing pad there: an exception.
 * 4. A function starts there: a new coroutine.
 * 5. The function is on the stack.
 *
 * Several stacks or frames can fit: coroutines that share a yield function, or
 * setjmp in recursion. The returns that follow tell them apart, so the caller
 * defers branches until only one candidate fits them, and then comes again.
 */
#include "calls/frames.h"

/* Of those that fit, in order of likelihood. */
struct choice {
	struct candidate best;
	size_t count;
};

static const struct stack *stack_of(const struct call_stack *calls, size_t parked)
{
	return parked == RUNNING_STACK ? &calls->stack :
					 &calls->parking->stacks.items[parked].stack;
}

static bool fits_returns_ahead(const struct call_stack *calls, const struct candidate *candidate)
{
	const struct stack *stack = stack_of(calls, candidate->parked);
	size_t depth = candidate->depth;

	vector__for_each(address, &calls->returns_ahead) {
		if (!depth)
			break;
		depth = stack__chain_start(stack, depth - 1);
		if (stack->frames.items[depth].return_to == ANY_ADDRESS)
			break;
		if (stack->frames.items[depth].return_to != *address)
			return false;
	}
	return true;
}

static void consider(const struct call_stack *calls, struct choice *choice,
		     struct candidate candidate)
{
	if (fits_returns_ahead(calls, &candidate) && !choice->count++)
		choice->best = candidate;
}

static void consider_landings(const struct call_stack *calls, struct choice *choice, size_t parked,
			      uint64_t address)
{
	const struct stack *stack = stack_of(calls, parked);

	for (size_t i = stack->landings.count; i-- && choice->count < 2;)
		if (stack->landings.items[i].address == address)
			consider(calls, choice,
				 (struct candidate){ parked, stack->landings.items[i].depth,
						     false });
}

/* A function that made a tail call has left the stack. */
static bool is_called_from(const struct frame *frame, struct location function)
{
	return frame->kind != FRAME_TAIL_CALL && function_at(frame->site) == function_at(function);
}

static bool lands_at(const struct frame *frame, struct location target)
{
	return is_called_from(frame, target) && !is_unknown(target) &&
	       dso__landing_pad(target.symbol->dso, location__address(frame->site)) ==
		       location__address(target);
}

static bool find_open_call(const struct stack *stack, const struct branch *branch,
			   struct choice *choice)
{
	for (size_t i = stack->frames.count; i--;) {
		const struct frame *frame = &stack->frames.items[i];
		bool returns = frame->kind == FRAME_CALL && frame->return_to == branch->to &&
			       branch->to != ANY_ADDRESS;

		if (returns || lands_at(frame, branch->target)) {
			*choice = (struct choice){ { RUNNING_STACK, i, returns }, 1 };
			return true;
		}
	}
	return false;
}

static struct choice choose(const struct call_stack *calls, const struct branch *branch)
{
	const struct parking *parking = calls->parking;
	const struct stack *running = &calls->stack;
	struct choice choice = { 0 };

	for (size_t i = 0; i < parking->stacks.count && choice.count < 2; i++) {
		const struct stack *stack = &parking->stacks.items[i].stack;

		if (parking->stacks.items[i].resume_at == branch->to && branch->to != ANY_ADDRESS)
			consider(calls, &choice,
				 (struct candidate){
					 i, stack__chain_start(stack, stack->frames.count - 1),
					 true });
	}
	if (choice.count)
		return choice;

	if (stack__top(running)->return_to != branch->to) {
		consider_landings(calls, &choice, RUNNING_STACK, branch->to);
		for (size_t i = 0; i < parking->stacks.count && choice.count < 2; i++)
			consider_landings(calls, &choice, i, branch->to);
	}
	if (choice.count || is_function_start(branch->target) || is_unknown(branch->target)) {
		if (!choice.count && is_unknown(branch->target))
			find_open_call(running, branch, &choice);
		return choice;
	}
	if (find_open_call(running, branch, &choice))
		return choice;

	for (size_t i = running->frames.count; i-- && choice.count < 2;)
		if (is_called_from(&running->frames.items[i], branch->target))
			consider(calls, &choice, (struct candidate){ RUNNING_STACK, i, false });
	return choice;
}

bool unwind__is_decided(const struct call_stack *calls)
{
	return choose(calls, &calls->deferred.items[0].branch).count < 2;
}

static int go_to(struct call_stack *calls, const struct candidate *candidate,
		 const struct branch *branch)
{
	int result = candidate->parked == RUNNING_STACK ? 0 :
							  parking__switch(calls, candidate->parked);

	if (result)
		return result;
	result = candidate->returns ? frames__return(calls, candidate->depth) :
				      frames__unwind(calls, &calls->stack, candidate->depth);
	if (!result && !calls->stack.frames.count)
		result = frames__open_unseen(calls, branch->target, branch->to, 0);
	return result;
}

static int start_coroutine(struct call_stack *calls, const struct branch *branch)
{
	struct frame frame = { .sample = calls->stack.sample };
	int result = parking__switch(calls, RUNNING_STACK);

	if (result)
		return result;
	if (is_function_start(branch->target))
		return frames__open(calls, &frame, branch->target, branch->to);
	return frames__open_unseen(calls, branch->target, branch->to, 0) ?:
		       frames__doubt(calls, DOUBT_NO_FRAME, branch);
}

/* The frame ends all the same; who it returns to is a guess unless the stack began above it. */
static int return_to_stranger(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	size_t start = stack__chain_start(stack, stack->frames.count - 1);
	bool expected = !start && stack->frames.items[0].return_to == ANY_ADDRESS;

	if (expected)
		return frames__return(calls, 0) ?:
			       frames__open_unseen(calls, branch->target, branch->to, 0);
	/* A smashed return address: the frames stay, to show where it happened. */
	if (!branch->target.symbol)
		return frames__doubt(calls, DOUBT_NO_FRAME, branch);
	return frames__doubt(calls, DOUBT_NO_FRAME, branch) ?:
		       frames__unwind(calls, stack, start)  ?:
		       unwind__after_gap(calls, branch->target, branch->to, TRAIT_AFTER_NO_CODE);
}

int unwind__far_jump(struct call_stack *calls, const struct branch *branch)
{
	struct choice choice = choose(calls, branch);
	bool is_return = (branch->flags & BRANCH_RETURN) && !(branch->traits & TRAIT_ACTS_AS_JUMP);
	bool switched = calls->switched;
	struct deferred_branch deferred = { *branch, calls->stack.sample };

	if (choice.count > 1 && !calls->looked_ahead)
		return vector__push(&calls->deferred, deferred);

	calls->switched = false;
	if (choice.count)
		return go_to(calls, &choice.best, branch) ?:
			       choice.count > 1 ? frames__doubt(calls, DOUBT_WHICH_FRAME, branch) :
						  0;
	if (switched || (is_return && is_function_start(branch->target) &&
			 stack__top(&calls->stack)->return_to != ANY_ADDRESS))
		return start_coroutine(calls, branch);
	return is_return ? return_to_stranger(calls, branch) : 0;
}

/* How many frames are left if the code at @ip belongs to one of them; else 0. */
static size_t depth_of(const struct stack *stack, struct location at, uint64_t ip)
{
	for (size_t i = stack->frames.count; i--;) {
		const struct frame *frame = &stack->frames.items[i];

		if (frame->path->symbol == function_at(at))
			return i + 1;
		if (frame->kind != FRAME_TAIL_CALL && frame->return_to == ip)
			return i;
	}
	return 0;
}

int unwind__after_gap(struct call_stack *calls, struct location at, uint64_t ip, uint16_t traits)
{
	struct stack *stack = &calls->stack;
	bool lost = traits & TRAIT_AFTER_GAP;
	size_t depth = !lost && is_function_start(at) ? 0 : depth_of(stack, at, ip);
	int result;

	calls->transfer.kind = TRANSFER_NONE;
	calls->switched = false;
	if (depth) {
		result = frames__unwind(calls, stack, depth);
		if (lost)
			stack__top(stack)->flags |= CALL_UNDECIDED;
		return result;
	}
	/* Unreadable code may have called back. After lost data, any parent would be invented. */
	depth = lost ? 0 : stack->frames.count;
	if (depth > 1 && stack__top(stack)->flags == (CALL_NOT_SEEN | CALL_UNDECIDED))
		depth--;
	return frames__unwind(calls, stack, depth) ?:
		       frames__open_unseen(calls, at, ip, depth ? CALL_UNDECIDED : 0);
}
