// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * candidates.c says where a non-local jump may go, and this file takes it there.
 *
 * Several candidates can fit: coroutines that share a yield function, or setjmp
 * in recursion. The returns that follow tell them apart, so call_stack.c reads
 * ahead until only one candidate fits those, and then gives us the jump again.
 * If it has to guess between two coroutines, a later return may still correct it.
 */
#include "calls/unwind.h"

#include <assert.h>

#include "calls/candidates.h"
#include "calls/hints.h"
#include "calls/split_stack.h"
#include "calls/tail_calls.h"

#define EAGER_RETURNS 64

/* If nothing fits all the returns that were read ahead, the choice is a guess from fewer. */
static struct choice choose(const struct call_stack *calls, const struct branch *branch)
{
	size_t returns = calls->ahead.returns.count;
	struct choice choice = candidates__choose(calls, branch, returns);

	if (choice.count || !returns)
		return choice;
	choice = candidates__choose(calls, branch, returns - 1);
	if (!choice.count)
		choice = candidates__choose(calls, branch, 0);
	if (choice.count == 1) {
		choice.second = choice.best;
		choice.count = 2;
	}
	return choice;
}

bool unwind__is_decided(const struct call_stack *calls)
{
	const struct read_ahead *ahead = &calls->ahead;
	size_t returns = ahead->returns.count;

	assert(ahead->entries.count);
	/* Each test goes through all the returns, so with many it is made ever more rarely. */
	if (returns > EAGER_RETURNS && (returns & (returns - 1)))
		return false;
	return candidates__choose(calls, &ahead->entries.items[0].branch, returns).count < 2;
}

/* The depth whose top is the innermost frame that differs between two candidates; 0 if none. */
static size_t first_difference(const struct call_stack *calls, const struct choice *choice)
{
	const struct frame *best = candidate__stack(&choice->best, calls)->frames.items;
	const struct frame *second = candidate__stack(&choice->second, calls)->frames.items;
	size_t depth = choice->best.depth, other = choice->second.depth;

	if (!depth || !other || best[depth - 1].path == second[other - 1].path)
		return 0;
	while (depth > 1 && other > 1 && best[depth - 1].return_to == second[other - 1].return_to) {
		depth--;
		other--;
	}
	return depth;
}

static int switch_to(struct call_stack *calls, const struct candidate *candidate)
{
	struct parked_stack *parked = candidate->parked;

	if (candidate->other_thread) {
		int err = parking__take_from_thread(calls->parking, candidate->other_thread,
						    candidate->depth, &parked);

		if (err)
			return err;
	}
	return parked ? parking__switch(calls->parking, &calls->stack, parked) : 0;
}

static int go_to(struct call_stack *calls, const struct candidate *candidate,
		 const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	bool skips = candidate->depth < stack->frames.count;
	int err = switch_to(calls, candidate);

	if (err)
		return err;
	assert(candidate->depth + (candidate->action == ACTION_RETURN) <= stack->frames.count);
	if (candidate->action == ACTION_RETURN)
		err = stack__return(stack, candidate->depth);
	else
		err = stack__unwind(stack, candidate->depth);
	if (err)
		return err;
	if (!stack->frames.count)
		return stack__open_unseen(stack, branch->target, branch->to, 0);
	if (candidate->action != ACTION_ENTER)
		return 0;
	/* If frames were skipped, the jump was not made by the one that is now on top. */
	return tail_calls__enter(stack, skips ? (struct location){ 0 } : branch->source,
				 stack->sample, branch);
}

static int apply_choice(struct call_stack *calls, const struct choice *choice,
			const struct branch *branch)
{
	size_t undecided = choice->count > 1 ? first_difference(calls, choice) : 0;
	struct stack *stack = &calls->stack;
	int err = go_to(calls, &choice->best, branch);

	if (err || choice->count == 1)
		return err;
	if (choice->best.parked || choice->best.other_thread)
		parking__note_guess(calls->parking);
	if (undecided && choice->best.action != ACTION_ENTER)
		stack__mark_undecided(stack, min(undecided, stack->frames.count));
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

/* The index of a call of the same function as @ours that returns to @return_to; 0 if none. */
static size_t find_twin(const struct stack *stack, const struct frame *ours, uint64_t return_to)
{
	for (size_t i = stack->frames.count; i-- > 1;) {
		const struct frame *frame = &stack->frames.items[i];

		if (frame->kind == FRAME_CALL && frame->return_to == return_to &&
		    frame->path->symbol == ours->path->symbol)
			return i;
	}
	return 0;
}

/* The stack that the thread is really on, if a return shows that an earlier guess was wrong. */
static struct candidate find_mistaken_stack(const struct call_stack *calls, uint64_t return_to)
{
	const struct stack *stack = &calls->stack;
	const struct frame *ours = &stack->frames.items[stack__top_chain(stack)];
	size_t depth;

	if (!parking__has_guessed(calls->parking) || ours == stack->frames.items ||
	    !frame__is_call(ours) || ours->return_to == return_to)
		return (struct candidate){ 0 };
	for (struct parked_stack *parked = parking__oldest(calls->parking); parked;
	     parked = TAILQ_NEXT(parked, link)) {
		depth = find_twin(&parked->stack, ours, return_to);
		if (depth)
			return (struct candidate){ .parked = parked, .depth = depth };
	}
	for (const struct scheduling_thread *thread = parking__threads(calls->parking); thread;
	     thread = LIST_NEXT(thread, link)) {
		depth = thread->stack == stack ? 0 : find_twin(thread->stack, ours, return_to);
		if (depth)
			return (struct candidate){ .other_thread = thread->stack, .depth = depth };
	}
	return (struct candidate){ 0 };
}

/* Two threads exchange their stacks, and keep what is each thread's own. */
static void exchange(struct stack *a, struct stack *b)
{
	struct stack old_a = *a, old_b = *b;

	*a = old_b;
	*b = old_a;
	a->thread = old_a.thread;
	b->thread = old_b.thread;
	a->transfer = old_a.transfer;
	b->transfer = old_b.transfer;
	a->sample = b->sample = max(old_a.sample, old_b.sample);
	a->time = b->time = max(old_a.time, old_b.time);
}

/*
 * We guessed the wrong coroutine. The call that really returns is @twin, a call of the same
 * function on the other stack. Ours is still waiting, so it gets a copy of the frames above
 * @twin. Then the thread moves to the other stack, and returns there.
 */
static int swap_stacks(struct call_stack *calls, const struct candidate *twin,
		       const struct branch *branch)
{
	const struct stack *other = candidate__stack(twin, calls);
	struct stack *stack = &calls->stack;
	int err = stack__unwind(stack, stack__top_chain(stack) + 1);

	if (err)
		return err;
	stack__top(stack)->switched = other->frames.items[twin->depth].switched;
	stack->has_switched |= other->has_switched;
	err = stack__report_error(stack, STACK_AMBIGUOUS, branch);
	for (size_t i = twin->depth + 1; !err && i < other->frames.count; i++)
		err = stack__open_copy(stack, &other->frames.items[i]);
	if (err)
		return err;
	if (twin->parked)
		err = parking__switch(calls->parking, stack, twin->parked);
	else
		exchange(stack, twin->other_thread);
	if (err)
		return err;
	stack__mark_undecided(stack, twin->depth + 1);
	return stack__return(stack, twin->depth);
}

/* A return that no candidate fits. */
static int unmatched_return(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	size_t start = stack__top_chain(stack);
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
	err = stack__report_error(stack, STACK_UNMATCHED, branch);
	if (err)
		return err;
	err = stack__unwind(stack, start);
	return err ?: unwind__after_gap(calls, branch->target, branch->to, TRAIT_AFTER_NO_CODE);
}

bool unwind__was_mistaken(const struct call_stack *calls, uint64_t return_to)
{
	return find_mistaken_stack(calls, return_to).depth;
}

int unwind__nonlocal_jump(struct call_stack *calls, const struct branch *branch)
{
	bool is_return = (branch->flags & BRANCH_RETURN) && !(branch->traits & TRAIT_ACTS_AS_JUMP);
	bool switched = calls->switched;
	struct deferred deferred = { .sample = calls->stack.sample, .branch = *branch };
	struct candidate twin = { 0 };
	struct choice choice;
	int err = 0;

	assert(!calls->ahead.entries.count);
	if (split_stack__leaves_body(&calls->stack, branch)) {
		calls->switched = false;
		return split_stack__leave_body(&calls->stack, branch);
	}
	if (is_return && !switched)
		twin = find_mistaken_stack(calls, branch->to);
	if (twin.depth)
		return swap_stacks(calls, &twin, branch);

	choice = choose(calls, branch);
	if (choice.count > 1 && !calls->must_decide)
		return call_stack__start_read_ahead(calls, &deferred);
	hints__leave_stack(calls);
	if (choice.count)
		err = apply_choice(calls, &choice, branch);
	else if (switched)
		err = start_coroutine(calls, branch);
	else if (is_return)
		err = unmatched_return(calls, branch);
	if (!err && choice.count < 2)
		err = hints__enter_stack(calls);
	calls->switched = false;
	return err;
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
			stack__mark_undecided(stack, depth);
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
	err = stack__open_unseen(stack, at, ip, 0);
	if (!err && depth)
		stack__mark_undecided(stack, depth + 1);
	return err;
}
