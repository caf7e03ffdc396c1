// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Which stack and frame does a non-local jump go to? We go by its target. The
 * evidence, strongest first:
 *
 * 1. A parked stack was waiting to return there: a coroutine switch.
 * 2. A call of setjmp returned there before: a longjmp.
 * 3. A function starts there: a new coroutine.
 * 4. An open call has its landing pad there, or returns there: an exception.
 * 5. The function is on the stack, or a parked stack stopped in it.
 *
 * Several candidates can fit: coroutines that share a yield function, or setjmp
 * in recursion. The returns that follow tell them apart, so call_stack.c reads
 * ahead until only one candidate fits those, and then gives us the jump again.
 */
#include "calls/unwind.h"

#include <assert.h>

/* The candidates that fit, which are considered in order of likelihood. */
struct choice {
	struct candidate best; /* the first; valid if count is not 0 */
	size_t count; /* 0, 1, or 2 for any more */
};

static bool fits_returns_ahead(const struct call_stack *calls, const struct candidate *candidate)
{
	const struct stack *stack = candidate->parked ? &candidate->parked->stack : &calls->stack;
	size_t depth = candidate->depth;

	vector__for_each(address, &calls->ahead.returns) {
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
			    enum resume_kind kind, uint64_t key)
{
	for (const struct resume_point *point = parking__find(calls->parking, kind, key);
	     point && choice->count < 2; point = TAILQ_NEXT(point, link))
		consider(calls, choice, point->candidate);
}

static void consider_setjmp_sites(const struct call_stack *calls, struct choice *choice,
				  uint64_t address)
{
	const struct setjmp_site *sites = calls->stack.setjmp_sites.items;

	for (size_t i = calls->stack.setjmp_sites.count; i-- && choice->count < 2;)
		if (sites[i].return_to == address)
			consider(calls, choice, (struct candidate){ .depth = sites[i].depth });
	consider_parked(calls, choice, RESUME_BY_LONGJMP, address);
}

/* Whether an exception that leaves @frame is caught, or cleaned up after, at @target. */
static bool has_landing_pad(const struct frame *frame, struct location target)
{
	return function_at(frame->site) == function_at(target) &&
	       dso__landing_pad(target.symbol->dso, location__address(frame->site)) ==
		       location__address(target);
}

/* Landing pads come first, because one may lie just after a call that never returns. */
static struct choice choose_open_call(const struct stack *stack, const struct branch *branch)
{
	for (size_t i = is_unknown(branch->target) ? 0 : stack->frames.count; i--;)
		if (has_landing_pad(&stack->frames.items[i], branch->target))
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
		consider_parked(calls, &choice, RESUME_IN_FUNCTION, (uintptr_t)function);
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

	consider_parked(calls, &choice, RESUME_BY_RETURN, branch->to);
	if (!choice.count && stack__top(&calls->stack)->return_to != branch->to)
		consider_setjmp_sites(calls, &choice, branch->to);
	if (choice.count || is_function_start(branch->target))
		return choice;
	choice = choose_open_call(&calls->stack, branch);
	if (choice.count || is_unknown(branch->target))
		return choice;
	return choose_by_function(calls, branch);
}

bool unwind__is_decided(const struct call_stack *calls)
{
	assert(calls->ahead.entries.count);
	return choose(calls, &calls->ahead.entries.items[0].branch).count < 2;
}

static int apply_choice(struct call_stack *calls, const struct choice *choice,
			const struct branch *branch)
{
	const struct candidate *best = &choice->best;
	struct stack *stack = &calls->stack;
	int err;

	if (best->parked) {
		err = parking__switch(calls->parking, stack, best->parked);
		if (err)
			return err;
	}
	assert(best->depth + best->returns <= stack->frames.count);
	err = best->returns ? stack__return(stack, best->depth) : stack__unwind(stack, best->depth);
	if (!err && !stack->frames.count)
		err = stack__open_unseen(stack, branch->target, branch->to, 0);
	if (err || choice->count == 1)
		return err;
	stack->guessed = true;
	return stack__report_error(stack, STACK_AMBIGUOUS, branch);
}

static int start_coroutine(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	struct frame frame = { .sample = stack->sample };
	int err = parking__switch(calls->parking, stack, NULL);

	if (err)
		return err;
	if (!is_function_start(branch->target)) {
		err = stack__open_unseen(stack, branch->target, branch->to, 0);
		return err ?: stack__report_error(stack, STACK_UNMATCHED, branch);
	}
	stack->role = STACK_OF_COROUTINE;
	return stack__open(stack, &frame, branch->target, branch->to);
}

/*
 * A return shows that an earlier guess was wrong: the thread is really on the stack
 * @other, whose frame at index @depth returns. So the current stack is the one that
 * still waits. It takes over @other's frames from @depth on, and is parked.
 */
static int swap_stacks(struct call_stack *calls, struct parked_stack *other, size_t depth)
{
	struct stack *stack = &calls->stack;
	int err = stack__return(stack, stack__top_chain(stack));

	for (size_t i = depth; !err && i < other->stack.frames.count; i++)
		err = stack__open_copy(stack, &other->stack.frames.items[i]);
	if (err)
		return err;
	return parking__switch(calls->parking, stack, other) ?: stack__unwind(stack, depth);
}

/* The oldest parked stack with a call, at any depth, that returns to @return_to. */
static struct candidate find_parked_call(const struct call_stack *calls, uint64_t return_to)
{
	for (struct parked_stack *parked = parking__oldest(calls->parking); parked;
	     parked = TAILQ_NEXT(parked, link))
		for (size_t i = parked->stack.frames.count; i-- > 1;)
			if (parked->stack.frames.items[i].kind == FRAME_CALL &&
			    parked->stack.frames.items[i].return_to == return_to)
				return (struct candidate){ parked, i, true };
	return (struct candidate){ 0 };
}

/* A return that no candidate fits. */
static int unmatched_return(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	size_t start = stack__top_chain(stack);
	struct candidate other = { 0 };
	int err;

	/* The oldest frame that we know of returns, and its caller becomes the new bottom. */
	if (!start && stack->frames.items[0].return_to == ANY_ADDRESS) {
		if (stack->role == STACK_OF_COROUTINE)
			stack->role = STACK_FINISHED;
		err = stack__return(stack, 0);
		return err ?: stack__open_unseen(stack, branch->target, branch->to, 0);
	}
	/* A smashed return address: the frames stay, to show where it happened. */
	if (!branch->target.symbol)
		return stack__report_error(stack, STACK_UNMATCHED, branch);

	if (stack->guessed && start && frame__is_call(&stack->frames.items[start]))
		other = find_parked_call(calls, branch->to);
	err = stack__report_error(stack, other.parked ? STACK_AMBIGUOUS : STACK_UNMATCHED, branch);
	if (err)
		return err;
	if (other.parked)
		return swap_stacks(calls, other.parked, other.depth);
	err = stack__unwind(stack, start);
	return err ?: unwind__after_gap(calls, branch->target, branch->to, TRAIT_AFTER_NO_CODE);
}

int unwind__nonlocal_jump(struct call_stack *calls, const struct branch *branch)
{
	struct choice choice = choose(calls, branch);
	bool is_return = (branch->flags & BRANCH_RETURN) && !(branch->traits & TRAIT_ACTS_AS_JUMP);
	bool switched = calls->switched;
	struct deferred deferred = { .sample = calls->stack.sample, .branch = *branch };

	assert(!calls->ahead.entries.count);
	if (choice.count > 1 && !calls->must_decide)
		return call_stack__start_read_ahead(calls, &deferred);

	calls->switched = false;
	if (choice.count)
		return apply_choice(calls, &choice, branch);
	if (switched)
		return start_coroutine(calls, branch);
	return is_return ? unmatched_return(calls, branch) : 0;
}

/* The depth whose top is the innermost frame that the code at @ip can belong to; 0 if none. */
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
	int err;

	stack->transfer.kind = TRANSFER_NONE;
	calls->switched = false;
	if (depth) {
		err = stack__unwind(stack, depth);
		if (lost)
			stack__top(stack)->flags |= CALL_UNDECIDED;
		return err;
	}
	/* After lost data, any parent would be invented. */
	if (lost)
		return stack__restart(stack, at, ip);

	/* Unreadable code may have called back. This replaces an earlier guess of that kind. */
	depth = stack->frames.count;
	if (depth > 1 && stack__top(stack)->flags == (CALL_NOT_SEEN | CALL_UNDECIDED))
		depth--;
	err = stack__unwind(stack, depth);
	if (err)
		return err;
	return stack__open_unseen(stack, at, ip, depth ? CALL_UNDECIDED : 0);
}
