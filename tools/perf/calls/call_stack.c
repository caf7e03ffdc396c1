// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A trace has branches, not calls, and no stack pointer. This file charges each
 * branch to the function that took it, matches plain returns, and hands the
 * rest on: jumps.c for calls, stubs and tail calls; unwind.c for longjmp,
 * exceptions and coroutines; interrupts.c for signals and the kernel.
 */
#include "calls/call_stack.h"

#include <assert.h>

#include "calls/interrupts.h"
#include "calls/jumps.h"
#include "calls/unwind.h"

/* All that a direct jump inside a function can have. */
#define LOCAL_FLAGS (BRANCH | BRANCH_CONDITIONAL | BRANCH_IN_TX)
#define LOCAL_TRAITS (TRAIT_FRAME_LIVE | TRAIT_TO_SETJMP)

#define KERNEL_FLAGS (BRANCH_SYSCALL | BRANCH_INTERRUPT | BRANCH_VM_ENTRY | BRANCH_VM_EXIT)

struct call_stack *call_stack__new(struct call_context *context, struct thread *thread,
				   struct call_stack *sibling)
{
	struct call_stack *calls = calloc(1, sizeof(*calls));

	if (!calls)
		return NULL;
	calls->parking = parking__get(sibling ? sibling->parking : NULL);
	if (!calls->parking) {
		free(calls);
		return NULL;
	}
	calls->stack.context = context;
	calls->stack.thread = thread;
	return calls;
}

void call_stack__delete(struct call_stack *calls)
{
	if (!calls)
		return;
	parking__put(calls->parking);
	stack__free(&calls->stack);
	vector__free(&calls->ahead.branches);
	vector__free(&calls->ahead.returns);
	free(calls);
}

/* Whether it is an ordinary call or return, as @flag says: no system call, no part of a thunk. */
static bool is_plain(const struct branch *branch, uint16_t flag)
{
	return (branch->flags & ~BRANCH_IN_TX) == (BRANCH | flag) &&
	       !(branch->traits & TRAIT_ACTS_AS_JUMP);
}

static bool is_local_jump(const struct branch *branch)
{
	return !(branch->flags & ~LOCAL_FLAGS) && !(branch->traits & ~LOCAL_TRAITS) &&
	       branch->source.symbol == branch->target.symbol && branch->flags;
}

static bool leaves_kernel(const struct branch *branch)
{
	return is_kernel_address(branch->from) && !is_kernel_address(branch->to);
}

/* Whether a return to @to ends the call at index @start in the ordinary way. */
static bool return_matches(const struct call_stack *calls, size_t start, uint64_t to)
{
	const struct frame *frame = &calls->stack.frames.items[start];

	if (!start || !frame__is_call(frame))
		return false;
	/* After a switch, it may be another coroutine that returns to this same address. */
	if (calls->switched)
		return frame->return_to == to &&
		       !parking__find(calls->parking, RESUME_BY_RETURN, to);
	/* The kernel gave a handler its return address, so any will do. */
	return frame->return_to == to ||
	       (frame->return_to == ANY_ADDRESS && !frame__is_call(frame - 1));
}

static int follow_return(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	size_t start = stack__top_chain(stack);

	stack->transfer.kind = TRANSFER_NONE;
	if (likely(return_matches(calls, start, branch->to))) {
		calls->switched = false;
		return stack__return(stack, start);
	}
	/* "push $function; ret" is a jump. */
	if (!calls->switched && stack->frames.items[start].return_to != ANY_ADDRESS &&
	    is_function_start(branch->target))
		return jumps__jump(calls, branch);
	return unwind__nonlocal_jump(calls, branch);
}

/* For any branch that may open or close a frame. */
static int update_stack(struct call_stack *calls, const struct branch *branch)
{
	uint16_t flags = branch->flags;

	if (branch->traits & (TRAIT_LOADS_STACK | TRAIT_RESTORES_STACK))
		calls->switched = branch->traits & TRAIT_LOADS_STACK;
	if (is_plain(branch, BRANCH_CALL))
		return jumps__call(calls, branch);
	if (is_plain(branch, BRANCH_RETURN))
		return follow_return(calls, branch);

	if (flags & BRANCH_TRACE_BEGIN)
		return interrupts__resume(calls, branch);
	if (flags & BRANCH_TX_ABORT)
		return interrupts__abort_transaction(calls, branch);
	if (flags & BRANCH_TRACE_END) {
		interrupts__leave(calls, branch);
		return 0;
	}
	if ((flags & KERNEL_FLAGS) && (flags & BRANCH_CALL))
		return interrupts__enter_kernel(calls, branch);
	if ((flags & KERNEL_FLAGS) || leaves_kernel(branch))
		return interrupts__leave_kernel(calls, branch);
	if (flags & BRANCH)
		return jumps__jump(calls, branch);

	/* A branch in code that we cannot read: only a change of function tells anything. */
	if (function_at(branch->source) == function_at(branch->target))
		return 0;
	return unwind__after_gap(calls, branch->target, branch->to, branch->traits);
}

/* At the first branch, and after a gap: makes the top frame the function that takes the branch. */
static int resync_stack(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	bool has_source = branch->from && ((branch->flags & BRANCH) || !leaves_kernel(branch));

	if (stack->frames.count) {
		if (!has_source)
			return 0;
		return unwind__after_gap(calls, branch->source, branch->from, branch->traits);
	}
	if (has_source)
		return stack__open_unseen(stack, branch->source, branch->from, 0);
	calls->departure.ip = calls->departure.next_ip = branch->to;
	return stack__open_unseen(stack, branch->target, branch->to, 0);
}

static int follow(struct call_stack *calls, const struct branch *branch, uint64_t sample,
		  const struct call_path **path)
{
	struct stack *stack = &calls->stack;
	uint64_t elapsed = stack->counts.branches && branch->time > stack->time ?
				   branch->time - stack->time :
				   0;
	struct frame *top;

	stack->sample = sample;
	stack->time = max(stack->time, branch->time);
	if (unlikely(!stack->frames.count || (branch->traits & TRAIT_AFTER_GAP))) {
		int err = resync_stack(calls, branch);

		if (err)
			return err;
	}

	top = stack__top(stack);
	*path = top->path;
	top->path->self.branches++;
	top->path->self.insns += branch->insns;
	top->path->self.time += elapsed;
	stack->counts.branches++;
	stack->counts.insns += branch->insns;
	stack->counts.cycles += branch->cycles;

	if (is_local_jump(branch) && stack->transfer.kind == TRANSFER_NONE)
		return loops__jump(&stack->context->loops, &top->skipped, branch);
	return update_stack(calls, branch);
}

/* After another non-local jump, a gap or a signal, returns say nothing about the first jump. */
static bool ends_read_ahead(const struct branch *branch)
{
	return (branch->traits & (TRAIT_LOADS_STACK | TRAIT_AFTER_GAP | TRAIT_AFTER_NO_CODE)) ||
	       ((branch->flags & BRANCH_TRACE_BEGIN) && is_function_start(branch->target));
}

static int finish_read_ahead(struct call_stack *calls);

/* Sets a branch aside, and decides the ambiguous jump once there is no more to learn about it. */
static int read_ahead(struct call_stack *calls, const struct deferred_branch *next)
{
	struct read_ahead *ahead = &calls->ahead;
	const struct branch *branch = &next->branch;

	if (vector__push(&ahead->branches, *next))
		return -ENOMEM;
	if (ends_read_ahead(branch) || ahead->branches.count == MAX_READ_AHEAD)
		return finish_read_ahead(calls);
	if (is_plain(branch, BRANCH_CALL))
		ahead->open_calls++;
	if (!is_plain(branch, BRANCH_RETURN))
		return 0;
	if (ahead->open_calls) {
		ahead->open_calls--;
		return 0;
	}
	if (vector__push(&ahead->returns, branch->to))
		return -ENOMEM;
	return unwind__is_decided(calls) ? finish_read_ahead(calls) : 0;
}

static int replay(struct call_stack *calls, const struct deferred_branch *next)
{
	struct call_context *context = calls->stack.context;
	int err;

	/* A replayed branch may itself be an ambiguous jump. */
	if (calls->ahead.branches.count)
		return read_ahead(calls, next);
	err = follow(calls, &next->branch, next->sample, &calls->ahead.last_path);
	if (context->correct_path)
		context->correct_path(context, &next->branch, next->sample, calls->ahead.last_path);
	return err;
}

/* Takes the ambiguous jump, and then replays the branches that were set aside. */
static int finish_read_ahead(struct call_stack *calls)
{
	struct read_ahead *ahead = &calls->ahead;
	__typeof__(ahead->branches) branches = ahead->branches;
	int err;

	assert(branches.count);
	ahead->branches = (__typeof__(branches)){ 0 };
	ahead->must_decide = true;
	err = unwind__nonlocal_jump(calls, &branches.items[0].branch);
	ahead->must_decide = false;
	ahead->returns.count = ahead->open_calls = 0;
	for (size_t i = 1; !err && i < branches.count; i++)
		err = replay(calls, &branches.items[i]);
	vector__free(&branches);
	return err;
}

int call_stack__branch(struct call_stack *calls, const struct branch *branch, uint64_t sample,
		       const struct call_path **path)
{
	int err;

	if (likely(!calls->ahead.branches.count))
		return follow(calls, branch, sample, path);
	err = read_ahead(calls, &(struct deferred_branch){ *branch, sample });
	if (err)
		return err;
	if (call_stack__is_reading_ahead(calls)) {
		*path = call_stack__path(calls);
		return CALL_STACK_READS_AHEAD;
	}
	*path = calls->ahead.last_path;
	return 0;
}

bool call_stack__is_reading_ahead(const struct call_stack *calls)
{
	/* The first, the ambiguous jump, has its final path already. */
	return calls->ahead.branches.count > 1;
}

const struct call_path *call_stack__path(const struct call_stack *calls)
{
	return calls->stack.frames.count ? stack__top(&calls->stack)->path : NULL;
}

void call_stack__transaction(struct call_stack *calls, bool begins)
{
	struct transaction *transaction = &calls->stack.transaction;

	transaction->open = begins;
	transaction->least_depth = calls->stack.frames.count;
	transaction->closed.count = 0;
}

/* Decides every ambiguous jump from what has been read so far. */
static int flush_read_ahead(struct call_stack *calls)
{
	int err = 0;

	while (!err && calls->ahead.branches.count)
		err = finish_read_ahead(calls);
	return err;
}

int call_stack__inherit(struct call_stack *child, struct call_stack *parent)
{
	const struct stack *from = &parent->stack;
	struct stack *to = &child->stack;
	int err = flush_read_ahead(parent);

	to->sample = from->sample;
	to->time = from->time;
	for (size_t i = 0; !err && i < from->frames.count; i++)
		err = stack__open_copy(to, &from->frames.items[i]);
	for (size_t i = 0; !err && i < from->setjmp_sites.count; i++)
		err = vector__push(&to->setjmp_sites, from->setjmp_sites.items[i]);
	child->departure.ip = parent->departure.ip;
	child->departure.next_ip = parent->departure.next_ip;
	return err;
}

int call_stack__end(struct call_stack *calls)
{
	int err = flush_read_ahead(calls);

	if (err)
		return err;
	calls->stack.transaction.open = false;
	/* A child that was not traced made none of the calls that it inherited. */
	if (!calls->stack.counts.branches && !parking__oldest(calls->parking))
		return 0;
	return stack__unwind(&calls->stack, 0) ?: parking__end(calls->parking);
}
