// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Where did the flow go, when it neither returned to its caller nor made a
 * tail call? The evidence, strongest first:
 *
 * 1. A parked stack was waiting to return there: a coroutine switch.
 * 2. A call of setjmp returned there before: a longjmp.
 * 3. A function starts there: a new coroutine.
 * 4. An open call has its landing pad there, or returns there: an exception.
 * 5. The function is on the stack, or a parked stack stopped in it.
 *
 * Several stacks or frames can fit: coroutines that share a yield function, or
 * setjmp in recursion. The returns that follow tell them apart, so the caller
 * defers branches until only one candidate fits them, and then comes again.
 */
#include "calls/frames.h"

/* Of those that fit, in order of likelihood. The count stops at two. */
struct choice {
	struct candidate best;
	size_t count;
};

static bool fits_returns_ahead(const struct call_stack *calls, const struct candidate *candidate)
{
	const struct stack *stack = candidate->parked ? &candidate->parked->stack : &calls->stack;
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

static void consider_parked(const struct call_stack *calls, struct choice *choice,
			    enum wait_reason reason, uint64_t place)
{
	for (const struct waiter *waiter = parking__first_waiter(calls->parking, reason, place);
	     waiter && choice->count < 2; waiter = TAILQ_NEXT(waiter, link))
		consider(calls, choice, waiter->candidate);
}

static void consider_landings(const struct call_stack *calls, struct choice *choice,
			      uint64_t address)
{
	const struct stack *stack = &calls->stack;

	for (size_t i = stack->landings.count; i-- && choice->count < 2;)
		if (stack->landings.items[i].address == address)
			consider(calls, choice,
				 (struct candidate){ .depth = stack->landings.items[i].depth });
	consider_parked(calls, choice, WAITS_FOR_LONGJMP, address);
}

static bool lands_at(const struct frame *frame, struct location target)
{
	return function_at(frame->site) == function_at(target) &&
	       dso__landing_pad(target.symbol->dso, location__address(frame->site)) ==
		       location__address(target);
}

/* Pads come first: one may lie just after a call that never returns. */
static struct choice choose_open_call(const struct stack *stack, const struct branch *branch)
{
	for (size_t i = is_unknown(branch->target) ? 0 : stack->frames.count; i--;)
		if (lands_at(&stack->frames.items[i], branch->target))
			return (struct choice){ { .depth = i }, 1 };
	for (size_t i = branch->to == ANY_ADDRESS ? 0 : stack->frames.count; i--;)
		if (stack->frames.items[i].kind == FRAME_CALL &&
		    stack->frames.items[i].return_to == branch->to)
			return (struct choice){ { .depth = i, .returns = true }, 1 };
	return (struct choice){ 0 };
}

static struct choice choose_by_function(const struct call_stack *calls, const struct branch *branch)
{
	const struct symbol *function = function_at(branch->target);
	const struct stack *stack = &calls->stack;
	struct choice choice = { 0 };

	if (calls->switched)
		consider_parked(calls, &choice, WAITS_IN_FUNCTION, (uintptr_t)function);
	if (choice.count)
		return choice;
	for (size_t i = stack->frames.count; i-- && choice.count < 2;)
		if (function_at(stack->frames.items[i].site) == function)
			consider(calls, &choice, (struct candidate){ .depth = i });
	return choice;
}

static struct choice choose(const struct call_stack *calls, const struct branch *branch)
{
	struct choice choice = { 0 };

	consider_parked(calls, &choice, WAITS_TO_RETURN, branch->to);
	if (!choice.count && stack__top(&calls->stack)->return_to != branch->to)
		consider_landings(calls, &choice, branch->to);
	if (choice.count || is_function_start(branch->target))
		return choice;
	choice = choose_open_call(&calls->stack, branch);
	return choice.count || is_unknown(branch->target) ? choice :
							    choose_by_function(calls, branch);
}

bool unwind__is_decided(const struct call_stack *calls)
{
	return choose(calls, &calls->deferred.items[0].branch).count < 2;
}

static int go_to(struct call_stack *calls, const struct choice *choice, const struct branch *branch)
{
	const struct candidate *best = &choice->best;
	int result = best->parked ? parking__switch(calls, best->parked) : 0;

	if (result)
		return result;
	result = best->returns ? frames__return(calls, best->depth) :
				 frames__unwind(calls, &calls->stack, best->depth);
	if (!result && !calls->stack.frames.count)
		result = frames__open_unseen(calls, branch->target, branch->to, 0);
	if (result || choice->count == 1)
		return result;
	calls->stack.guessed = true;
	return frames__doubt(calls, DOUBT_WHICH_FRAME, branch);
}

static int start_coroutine(struct call_stack *calls, const struct branch *branch)
{
	struct frame frame = { .sample = calls->stack.sample };
	int result = parking__switch(calls, NULL);

	if (result)
		return result;
	if (!is_function_start(branch->target))
		return frames__open_unseen(calls, branch->target, branch->to, 0) ?:
			       frames__doubt(calls, DOUBT_NO_FRAME, branch);
	calls->stack.is_coroutine = true;
	return frames__open(calls, &frame, branch->target, branch->to);
}

/*
 * A return has shown that we took one coroutine for another, @other, in which
 * the call at @depth is the one that returns. Each goes on in the other's place.
 */
static int change_places(struct call_stack *calls, struct parked_stack *other, size_t depth)
{
	struct stack *stack = &calls->stack;
	int result = frames__return(calls, stack__chain_start(stack, stack->frames.count - 1));

	for (size_t i = depth; !result && i < other->stack.frames.count; i++)
		result = frames__reopen(calls, &other->stack.frames.items[i]);
	return result ?: parking__switch(calls, other) ?: frames__unwind(calls, stack, depth);
}

static struct candidate find_mistaken_stack(const struct call_stack *calls, uint64_t return_to)
{
	for (struct parked_stack *parked = parking__oldest(calls->parking); parked;
	     parked = TAILQ_NEXT(parked, link))
		for (size_t i = parked->stack.frames.count; i-- > 1;)
			if (parked->stack.frames.items[i].kind == FRAME_CALL &&
			    parked->stack.frames.items[i].return_to == return_to)
				return (struct candidate){ parked, i, true };
	return (struct candidate){ 0 };
}

/* The frame ends all the same; who it returns to is a guess unless the stack began above it. */
static int return_to_stranger(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	size_t start = stack__chain_start(stack, stack->frames.count - 1);
	struct candidate other = { 0 };

	if (!start && stack->frames.items[0].return_to == ANY_ADDRESS) {
		stack->finished = stack->is_coroutine;
		return frames__return(calls, 0) ?:
			       frames__open_unseen(calls, branch->target, branch->to, 0);
	}
	/* A smashed return address: the frames stay, to show where it happened. */
	if (!branch->target.symbol)
		return frames__doubt(calls, DOUBT_NO_FRAME, branch);
	if (stack->guessed && start && frame__is_call(&stack->frames.items[start]))
		other = find_mistaken_stack(calls, branch->to);
	if (other.parked)
		return frames__doubt(calls, DOUBT_WHICH_FRAME, branch) ?:
			       change_places(calls, other.parked, other.depth);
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
		return go_to(calls, &choice, branch);
	if (switched)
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
