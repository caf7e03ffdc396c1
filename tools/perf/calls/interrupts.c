// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The flow leaves the program and comes back: system calls, interrupts, signals
 * and aborted transactions.
 *
 * No trace announces a signal. It shows as a flow that resumes at the start of
 * a function, in place of where it left. The handler returns to a few
 * instructions that call sigreturn, and then the flow resumes once more.
 */
#include "calls/frames.h"

void interrupts__leave(struct call_stack *calls, const struct branch *branch)
{
	calls->left_at = branch->from;
	calls->resume_at = branch->from + branch->length;
	calls->interrupted = branch->from && !branch->length;
}

static int enter_handler(struct call_stack *calls, enum frame_kind kind, uint64_t resume_at,
			 struct location site, const struct branch *branch)
{
	struct frame handler = { .return_to = ANY_ADDRESS, .sample = calls->stack.sample };

	if (calls->stack.frames.count >= MAX_CALL_DEPTH)
		return frames__doubt(calls, DOUBT_TOO_DEEP, branch);
	calls->switched = false;
	return frames__open_hidden(calls, kind, resume_at, site) ?:
		       frames__open(calls, &handler, branch->target, branch->to);
}

static struct location locate(const struct call_stack *calls, uint64_t ip)
{
	return thread__resolve(calls->stack.thread, ADDRESS_ANY, ip, NULL);
}

/* A handler has changed the saved registers, or began before the trace did. */
static int resume_elsewhere(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	uint64_t calls_before = calls->context->tree.call_count;
	int result;

	if (stack->frames.count == 1 && (stack__top(stack)->flags & CALL_NOT_SEEN) &&
	    stack__top(stack)->path->symbol != function_at(branch->target))
		return frames__unwind(calls, stack, 0) ?:
			       frames__open_unseen(calls, branch->target, branch->to, 0);
	result = unwind__after_gap(calls, branch->target, branch->to, 0);
	if (result || calls->context->tree.call_count == calls_before)
		return result;
	return frames__doubt(calls, DOUBT_NO_FRAME, branch);
}

int interrupts__resume(struct call_stack *calls, const struct branch *branch)
{
	const uint16_t gap = branch->traits & (TRAIT_AFTER_GAP | TRAIT_AFTER_NO_CODE);
	const struct frame *top = stack__top(&calls->stack);
	uint64_t left_at = calls->left_at, resume_at = calls->resume_at;
	/* The code that calls sigreturn can be interrupted like any other. */
	bool from_handler = top->kind == FRAME_SIGNAL && !gap && !calls->interrupted;

	calls->left_at = calls->resume_at = 0;
	calls->interrupted = false;
	if (from_handler) {
		int result;

		left_at = resume_at = top->return_to;
		result = frames__close_hidden(calls);
		if (result)
			return result;
	}
	/* A system call that restarts resumes at itself. */
	if (!gap && (branch->to == resume_at || branch->to == left_at))
		return 0;
	if (!gap && !resume_at) {
		/* The hardware did not say where we left, so only a new function is news. */
		if (!is_function_start(branch->target) ||
		    (branch->traits & (TRAIT_TO_STUB | TRAIT_TO_RETURN_THUNK)) ||
		    function_at(branch->target) == stack__top(&calls->stack)->path->symbol)
			return 0;
	}
	if (!gap &&
	    (is_function_start(branch->target) || (is_unknown(branch->target) && !from_handler)))
		return enter_handler(calls, FRAME_SIGNAL, resume_at, locate(calls, resume_at),
				     branch);
	return gap ? unwind__after_gap(calls, branch->target, branch->to, gap) :
		     resume_elsewhere(calls, branch);
}

int interrupts__enter_kernel(struct call_stack *calls, const struct branch *branch)
{
	return enter_handler(calls, FRAME_KERNEL, branch->from + branch->length, branch->source,
			     branch);
}

int interrupts__leave_kernel(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	bool to_user = !is_kernel_address(branch->to);
	size_t depth = stack->frames.count;
	int result;

	/* The way to user space leaves every interrupt that is still open. */
	while (depth && (stack->frames.items[depth - 1].kind != FRAME_KERNEL ||
			 (to_user && is_kernel_address(stack->frames.items[depth - 1].return_to))))
		depth--;
	if (!depth) {
		const struct symbol *bottom = stack->frames.items[0].path->symbol;

		if (to_user && bottom && bottom->dso->is_kernel)
			return frames__unwind(calls, stack, 0) ?:
				       frames__open_unseen(calls, branch->target, branch->to, 0);
		return to_user ? interrupts__resume(calls, branch) : 0;
	}
	calls->left_at = calls->resume_at = stack->frames.items[depth - 1].return_to;
	result = stack->frames.count > depth ? frames__return(calls, depth) : 0;
	return result ?: frames__close_hidden(calls) ?: interrupts__resume(calls, branch);
}

void call_stack__transaction(struct call_stack *calls, bool begins)
{
	calls->in_transaction = begins;
	calls->transaction_depth = calls->stack.frames.count;
	calls->rolled_back.count = 0;
}

/* An abort undoes calls and returns alike. */
int interrupts__abort_transaction(struct call_stack *calls, const struct branch *branch)
{
	int result;

	if (!calls->in_transaction)
		return branch->to ? unwind__after_gap(calls, branch->target, branch->to,
						      TRAIT_AFTER_GAP) :
				    0;
	calls->in_transaction = false;
	calls->transfer.kind = TRANSFER_NONE;
	result = frames__unwind(calls, &calls->stack, calls->transaction_depth);
	while (!result && calls->rolled_back.count)
		result = frames__reopen(calls,
					&calls->rolled_back.items[--calls->rolled_back.count]);
	return result;
}
