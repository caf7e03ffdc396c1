// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/stack.h"

#include <assert.h>

/* The scheduler's own calls are no deeper than this. */
#define MAX_SCHEDULER_DEPTH 64

void stack__free(struct stack *stack)
{
	vector__free(&stack->frames);
	vector__free(&stack->setjmp_sites);
	vector__free(&stack->segments);
	vector__free(&stack->suspended);
	vector__free(&stack->transaction.closed);
}

int stack__open(struct stack *stack, const struct frame *frame, struct location at, uint64_t ip)
{
	struct call_tree *tree = &stack->context->tree;
	struct call_path *parent = stack->frames.count ? stack__top(stack)->path :
							 call_tree__root(tree);
	struct call_path *path = call_tree__child(tree, parent, at.symbol, ip);

	if (!path || vector__push(&stack->frames, *frame))
		return -ENOMEM;
	if (stack->frames.count == 1 && !stack->keeps_comm)
		stack->comm = stack->thread->leader->exec_comm;
	stack__begin_call(stack, stack__top(stack), path);
	return 0;
}

int stack__open_unseen(struct stack *stack, struct location at, uint64_t ip, uint8_t flags)
{
	struct frame frame = { .flags = CALL_NOT_SEEN | flags, .sample = stack->sample };

	return stack__open(stack, &frame, at, ip);
}

int stack__open_pseudo(struct stack *stack, enum frame_kind kind, uint64_t return_to,
		       struct location site)
{
	struct frame frame = { .kind = kind, .return_to = return_to, .site = site };

	assert(stack->frames.count && !frame__is_call(&frame));
	frame.path = stack__top(stack)->path;
	frame.id = stack__top(stack)->id;
	if (vector__push(&stack->suspended, stack->transfer) || vector__push(&stack->frames, frame))
		return -ENOMEM;
	stack->transfer.kind = TRANSFER_NONE;
	return 0;
}

int stack__open_copy(struct stack *stack, const struct frame *frame)
{
	struct location start = { frame->path->symbol, 0 };
	struct frame copy = *frame;

	if (!frame__is_call(frame))
		return stack__open_pseudo(stack, frame->kind, frame->return_to, frame->site);
	stack->has_switched |= copy.switched;
	copy.flags |= CALL_NOT_SEEN;
	copy.sample = stack->sample;
	return stack__open(stack, &copy, start, frame->path->ip);
}

static int report_top(const struct stack *stack, uint8_t flags)
{
	const struct frame *frame = stack__top(stack);
	struct call call;

	stack__charge_site(stack, frame);
	stack__describe_call(stack, frame, stack->frames.count > 1 ? frame[-1].id : 0, flags,
			     &call);
	return stack->context->call(stack->context, &call);
}

static int close_top(struct stack *stack, uint8_t flags)
{
	struct transaction *transaction = &stack->transaction;
	const struct frame *frame = stack__top(stack);
	size_t depth = stack->frames.count - 1;
	int err = 0;

	if (frame__is_call(frame))
		err = report_top(stack, flags);
	else
		stack->suspended.count--;
	stack->frames.count = depth;
	if (unlikely(depth < stack->undecided_depth)) {
		stack->context->undecided_insns += stack->counts.insns - stack->undecided_since;
		stack->undecided_depth = 0;
	}
	while (stack->setjmp_sites.count && vector__last(&stack->setjmp_sites)->depth > depth)
		stack->setjmp_sites.count--;

	if (unlikely(transaction->open) && depth < transaction->least_depth) {
		transaction->least_depth = depth;
		if (!err && frame__is_call(frame))
			err = vector__push(&transaction->closed, *frame);
	}
	return err;
}

int stack__close_pseudo(struct stack *stack)
{
	assert(stack->suspended.count && !frame__is_call(stack__top(stack)));
	stack->transfer = *vector__last(&stack->suspended);
	return close_top(stack, 0);
}

int stack__unwind(struct stack *stack, size_t depth)
{
	int err = 0;

	while (!err && stack->frames.count > depth)
		err = close_top(stack, CALL_NO_RETURN);
	return err;
}

int stack__return(struct stack *stack, size_t depth)
{
	return stack__unwind(stack, depth + 1) ?: close_top(stack, 0);
}

int stack__restart(struct stack *stack, struct location at, uint64_t ip)
{
	return stack__unwind(stack, 0) ?: stack__open_unseen(stack, at, ip, 0);
}

size_t stack__scheduler_call(const struct stack *stack, size_t below)
{
	for (size_t i = stack->has_switched ? below : 0;
	     i-- > 1 && stack->frames.count - i <= MAX_SCHEDULER_DEPTH;)
		if (stack->frames.items[i].switched)
			return i;
	return 0;
}

void stack__mark_undecided(struct stack *stack, size_t depth)
{
	assert(depth && depth <= stack->frames.count);
	stack->frames.items[depth - 1].flags |= CALL_UNDECIDED;
	if (!stack->undecided_depth)
		stack->undecided_since = stack->counts.insns;
	if (!stack->undecided_depth || depth < stack->undecided_depth)
		stack->undecided_depth = depth;
}

int stack__report_error(struct stack *stack, enum stack_error error, const struct branch *branch)
{
	if (stack->frames.count)
		stack__mark_undecided(stack, stack->frames.count);
	return stack->context->error(stack->context, error, stack->thread, branch);
}
