// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * No trace announces a signal. We recognise one when the program resumes at the
 * start of a function, and not where it left off. The handler returns to a
 * trampoline that calls sigreturn, and then the program resumes once more.
 *
 * A handler may "inject" a call: it edits the saved registers, so that the program
 * resumes in a function which later returns to the interrupted place. Go preempts so.
 */
#include "calls/interrupts.h"

#include "calls/unwind.h"

/* With address filters, a traced function returns to code that is not traced. */
static int return_to_untraced(struct call_stack *calls)
{
	struct stack *stack = &calls->stack;
	size_t start = stack__top_chain(stack);
	int err;

	if (!frame__is_call(&stack->frames.items[start]))
		return 0;
	err = stack__return(stack, start);
	if (err || !start || stack__top(stack)->kind != FRAME_SIGNAL)
		return err;
	/* It was a callback, which had looked like a signal handler. */
	calls->departure.ip = calls->departure.next_ip = stack__top(stack)->return_to;
	return stack__close_pseudo(stack);
}

int interrupts__leave(struct call_stack *calls, const struct branch *branch)
{
	calls->departure = (struct departure){ .ip = branch->from,
					       .next_ip = branch->from + branch->length,
					       .interrupted = branch->from && !branch->length };
	if (branch->flags == (BRANCH | BRANCH_RETURN | BRANCH_TRACE_END) && branch->to)
		return return_to_untraced(calls);
	return 0;
}

static int enter_handler(struct call_stack *calls, enum frame_kind kind, uint64_t return_to,
			 struct location site, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	struct frame handler = { .return_to = ANY_ADDRESS, .sample = stack->sample };
	int err;

	if (stack->frames.count >= MAX_CALL_DEPTH)
		return stack__report_error(stack, STACK_TOO_DEEP, branch);
	if (calls->switched && calls->hint.kind) {
		calls->interrupted_switch.hint = calls->hint;
		calls->interrupted_switch.ip = return_to;
	}
	calls->switched = false;
	err = stack__open_pseudo(stack, kind, return_to, site);
	if (err)
		return err;
	return stack__open(stack, &handler, branch->target, branch->to);
}

/* A handler has changed the saved registers, or began before the trace did. */
static int resume_elsewhere(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	const struct frame *top = stack__top(stack);
	uint64_t calls_before = stack->context->tree.call_count;
	int err;

	if (stack->frames.count == 1 && (top->flags & CALL_NOT_SEEN) &&
	    top->path->symbol != function_at(branch->target))
		return stack__restart(stack, branch->target, branch->to);
	err = unwind__after_gap(calls, branch->target, branch->to, 0);
	if (err || stack->context->tree.call_count == calls_before)
		return err;
	return stack__report_error(stack, STACK_UNMATCHED, branch);
}

static bool enters_other_function(const struct stack *stack, const struct branch *branch)
{
	return is_function_start(branch->target) &&
	       !(branch->traits & (TRAIT_TO_STUB | TRAIT_TO_RETURN_THUNK)) &&
	       function_at(branch->target) != stack__top(stack)->path->symbol;
}

int interrupts__resume(struct call_stack *calls, const struct branch *branch)
{
	const uint16_t gap = branch->traits & (TRAIT_AFTER_GAP | TRAIT_AFTER_NO_CODE);
	struct stack *stack = &calls->stack;
	struct departure left = calls->departure;
	/* The trampoline can be interrupted like any other code, before it calls sigreturn. */
	bool after_sigreturn = stack__top(stack)->kind == FRAME_SIGNAL && !left.interrupted;
	struct location site;
	int err;

	calls->departure = (struct departure){ 0 };
	if (gap)
		return unwind__after_gap(calls, branch->target, branch->to, gap);
	if (after_sigreturn) {
		left.ip = left.next_ip = stack__top(stack)->return_to;
		err = stack__close_pseudo(stack);
		if (err)
			return err;
		if (branch->to == calls->interrupted_switch.ip) {
			calls->hint = calls->interrupted_switch.hint;
			calls->switched = true;
			calls->interrupted_switch.ip = 0;
		}
	}
	/* A system call that is restarted resumes at its own instruction. */
	if (branch->to == left.next_ip || branch->to == left.ip)
		return 0;
	/* If the trace did not say where it left, only the start of a function shows a signal. */
	if (!left.next_ip && !enters_other_function(stack, branch))
		return 0;
	if (!is_function_start(branch->target) && (after_sigreturn || !is_unknown(branch->target)))
		return resume_elsewhere(calls, branch);
	site = thread__resolve(stack->thread, ADDRESS_ANY, left.next_ip, NULL);
	err = enter_handler(calls, FRAME_SIGNAL, left.next_ip, site, branch);
	/* This is the next signal's handler, or else an injected call, which returns there. */
	if (!err && after_sigreturn && stack__top(stack)->return_to == ANY_ADDRESS)
		stack__top(stack)->return_to = left.next_ip;
	return err;
}

int interrupts__after_return(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	const struct frame *top = stack->frames.count ? stack__top(stack) : NULL;

	if (likely(!top || top->kind != FRAME_SIGNAL) || calls->ahead.entries.count)
		return 0;
	/* HotSpot returns to the instruction after the one that trapped. */
	if (top->return_to == branch->to ||
	    (is_generated(branch->target) && function_at(top->site) == function_at(branch->target)))
		return stack__close_pseudo(stack);
	return 0;
}

int interrupts__enter_kernel(struct call_stack *calls, const struct branch *branch)
{
	return enter_handler(calls, FRAME_KERNEL, branch->from + branch->length, branch->source,
			     branch);
}

/*
 * The depth whose top is the kernel entry that a return ends; 0 if there is none.
 * A return to user space also ends the interrupts of kernel code that are still open.
 */
static size_t find_kernel_entry(const struct stack *stack, bool to_user)
{
	for (size_t depth = stack->frames.count; depth; depth--) {
		const struct frame *frame = &stack->frames.items[depth - 1];

		if (frame->kind == FRAME_KERNEL &&
		    !(to_user && is_kernel_address(frame->return_to)))
			return depth;
	}
	return 0;
}

int interrupts__leave_kernel(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	const struct symbol *bottom = stack->frames.items[0].path->symbol;
	bool to_user = !is_kernel_address(branch->to);
	size_t depth = find_kernel_entry(stack, to_user);
	int err;

	if (!depth) {
		if (!to_user)
			return 0;
		if (bottom && bottom->dso->is_kernel)
			return stack__restart(stack, branch->target, branch->to);
		return interrupts__resume(calls, branch);
	}
	calls->departure.ip = calls->departure.next_ip = stack->frames.items[depth - 1].return_to;
	if (stack->frames.count > depth) {
		err = stack__return(stack, depth);
		if (err)
			return err;
	}
	return stack__close_pseudo(stack) ?: interrupts__resume(calls, branch);
}

/* An abort undoes calls and returns alike. */
int interrupts__abort_transaction(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	struct transaction *transaction = &stack->transaction;
	int err;

	if (!transaction->open) {
		if (!branch->to)
			return 0;
		return unwind__after_gap(calls, branch->target, branch->to, TRAIT_AFTER_GAP);
	}
	transaction->open = false;
	stack->transfer.kind = TRANSFER_NONE;
	err = stack__unwind(stack, transaction->least_depth);
	while (!err && transaction->closed.count)
		err = stack__open_copy(stack,
				       &transaction->closed.items[--transaction->closed.count]);
	return err;
}
