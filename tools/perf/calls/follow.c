// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A trace has branches, not calls, and no stack pointer. This file charges each
 * branch to the function that took it, matches plain returns, and hands the
 * rest on: jumps.c for calls, stubs and tail calls; unwind.c for longjmp,
 * exceptions and coroutines; interrupts.c for signals and the kernel.
 */
#include "calls/follow.h"

#include "calls/deoptimisation.h"
#include "calls/interrupts.h"
#include "calls/jumps.h"
#include "calls/open_calls.h"
#include "calls/split_stack.h"
#include "calls/unwind.h"

/* All that a direct jump inside a function can have. */
#define LOCAL_FLAGS (BRANCH | BRANCH_CONDITIONAL | BRANCH_IN_TX)
#define LOCAL_TRAITS (TRAIT_FRAME_LIVE | TRAIT_TO_SETJMP | TRAIT_TO_FRAME_USER)

#define KERNEL_FLAGS (BRANCH_SYSCALL | BRANCH_INTERRUPT | BRANCH_VM_ENTRY | BRANCH_VM_EXIT)

static bool is_local_jump(const struct branch *branch)
{
	return !(branch->flags & ~LOCAL_FLAGS) && !(branch->traits & ~LOCAL_TRAITS) &&
	       branch->source.symbol == branch->target.symbol && branch->flags;
}

/* Whether a return ends the call at index @start in the ordinary way. */
static bool return_matches(const struct call_stack *calls, size_t start,
			   const struct branch *branch)
{
	const struct frame *frame = &calls->stack.frames.items[start];

	if (!start || !frame__is_call(frame))
		return false;
	/* After a switch, it may be another coroutine that returns to this same address. */
	if (calls->switched)
		return frame->return_to == branch->to &&
		       !parking__find(calls->parking, RESUME_BY_RETURN, branch->to);
	if (frame->return_to == branch->to ||
	    split_stack__is_body(frame, branch->to, branch->target))
		return true;
	/* The kernel gave a handler its return address, so any will do. */
	return !frame__is_call(frame - 1) &&
	       (frame->return_to == ANY_ADDRESS ||
		(frame[-1].kind == FRAME_SIGNAL && !unwind__was_mistaken(calls, branch->to)));
}

static int follow_return(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	size_t start = stack__top_chain(stack);

	stack->transfer.kind = TRANSFER_NONE;
	if (likely(return_matches(calls, start, branch))) {
		calls->switched = false;
		return stack__return(stack, start);
	}
	if (!start && stack->context->has_windows && !calls->switched)
		return stack__return(stack, 0);
	if (deoptimisation__is_in_v8(stack, branch)) {
		int status = deoptimisation__return_in_v8(stack, branch);

		if (status) {
			calls->switched = false;
			return min(status, 0);
		}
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

	if (!calls->switched)
		calls->hint.kind = HINT_NONE;
	if (branch->traits & (TRAIT_LOADS_STACK | TRAIT_RESTORES_STACK))
		calls->switched = branch->traits & TRAIT_LOADS_STACK;
	if (branch__is_plain(branch, BRANCH_CALL))
		return jumps__call(calls, branch);
	if (branch__is_plain(branch, BRANCH_RETURN))
		return follow_return(calls, branch) ?: interrupts__after_return(calls, branch);

	if (flags & BRANCH_TRACE_BEGIN)
		return interrupts__resume(calls, branch);
	if (flags & BRANCH_TX_ABORT)
		return interrupts__abort_transaction(calls, branch);
	if (flags & BRANCH_TRACE_END)
		return interrupts__leave(calls, branch);
	if ((flags & KERNEL_FLAGS) && (flags & BRANCH_CALL))
		return interrupts__enter_kernel(calls, branch);
	if ((flags & KERNEL_FLAGS) || branch__leaves_kernel(branch))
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
	bool has_source = branch->from &&
			  ((branch->flags & BRANCH) || !branch__leaves_kernel(branch));
	int err;

	if (stack->frames.count) {
		if (!has_source)
			return 0;
		return unwind__after_gap(calls, branch->source, branch->from, branch->traits);
	}
	if (has_source)
		return stack__open_unseen(stack, branch->source, branch->from, 0);
	calls->departure.ip = calls->departure.next_ip = branch->to;
	if (stack->context->has_windows && is_function_start(branch->target))
		return stack__open(stack, &(struct frame){ .sample = stack->sample },
				   branch->target, branch->to);
	err = open_calls__restore(calls, branch->to);
	if (err || stack->frames.count)
		return err;
	return stack__open_unseen(stack, branch->target, branch->to, 0);
}

/* The trace stops in the caller of a window's function, before anything has run there. */
static bool ends_window(const struct stack *stack, const struct branch *branch)
{
	return stack->context->has_windows && !stack->frames.count &&
	       (branch->flags & BRANCH_TRACE_END) && !branch->insns;
}

int follow__branch(struct call_stack *calls, const struct branch *branch, uint64_t sample,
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
		int err;

		if (stack->context->has_windows && !stack->frames.count)
			elapsed = 0;
		if (ends_window(stack, branch)) {
			*path = call_tree__root(&stack->context->tree);
			calls->departure = (struct departure){ 0 };
			return 0;
		}
		err = resync_stack(calls, branch);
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
	stack->counts.time += elapsed;

	if (is_local_jump(branch) && stack->transfer.kind == TRANSFER_NONE)
		return loops__jump(&stack->context->loops, &top->skipped, branch);
	return update_stack(calls, branch);
}
