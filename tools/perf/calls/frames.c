// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/frames.h"

void stack__free(struct stack *stack)
{
	vector__free(&stack->frames);
	vector__free(&stack->landings);
	vector__free(&stack->held);
}

int frames__open(struct call_stack *calls, const struct frame *frame, struct location at,
		 uint64_t ip)
{
	struct call_tree *tree = &calls->context->tree;
	struct stack *stack = &calls->stack;
	struct call_path *parent = stack->frames.count ? stack__top(stack)->path :
							 call_tree__root(tree);
	struct call_path *path = call_tree__child(tree, parent, at.symbol, ip);
	struct frame *opened;

	if (!path || vector__push(&stack->frames, *frame))
		return -ENOMEM;
	if (stack->frames.count == 1)
		stack->comm = stack->thread->leader->exec_comm;
	path->calls += !(frame->flags & CALL_NOT_SEEN);
	opened = stack__top(stack);
	opened->path = path;
	opened->id = ++tree->call_count;
	opened->time = stack->time;
	opened->start = stack->counts;
	return 0;
}

int frames__open_unseen(struct call_stack *calls, struct location at, uint64_t ip, uint8_t flags)
{
	struct frame frame = { .flags = CALL_NOT_SEEN | flags, .sample = calls->stack.sample };

	return frames__open(calls, &frame, at, ip);
}

int frames__open_hidden(struct call_stack *calls, enum frame_kind kind, uint64_t return_to,
			struct location site)
{
	struct stack *stack = &calls->stack;
	struct frame frame = { .path = stack__top(stack)->path,
			       .id = stack__top(stack)->id,
			       .kind = kind,
			       .return_to = return_to,
			       .site = site };

	if (vector__push(&stack->held, calls->transfer) || vector__push(&stack->frames, frame))
		return -ENOMEM;
	calls->transfer.kind = TRANSFER_NONE;
	return 0;
}

int frames__reopen(struct call_stack *calls, const struct frame *frame)
{
	struct frame copy = *frame;

	if (!frame__is_call(frame))
		return frames__open_hidden(calls, frame->kind, frame->return_to, frame->site);
	copy.flags |= CALL_NOT_SEEN;
	copy.sample = calls->stack.sample;
	return frames__open(calls, &copy, (struct location){ frame->path->symbol, 0 },
			    frame->path->ip);
}

static int report(struct call_stack *calls, const struct stack *stack, uint8_t flags)
{
	const struct frame *frame = stack__top(stack);
	struct call call = {
		.id = frame->id,
		.parent_id = stack->frames.count > 1 ? frame[-1].id : 0,
		.thread = stack->thread,
		.comm = stack->comm,
		.path = frame->path,
		.site = frame->site,
		.call_time = frame->time,
		.return_time = stack->time,
		.call_sample = frame->sample,
		.return_sample = stack->sample,
		.branches = stack->counts.branches - frame->start.branches,
		.insns = stack->counts.insns - frame->start.insns,
		.cycles = stack->counts.cycles - frame->start.cycles,
		.flags = frame->flags | flags,
	};

	return calls->context->call(calls->context, &call);
}

static int close_top(struct call_stack *calls, struct stack *stack, uint8_t flags)
{
	const struct frame *frame = stack__top(stack);
	int result = 0;

	if (frame__is_call(frame))
		result = report(calls, stack, flags);
	else
		stack->held.count--;
	stack->frames.count--;
	while (stack->landings.count && vector__last(&stack->landings)->depth > stack->frames.count)
		stack->landings.count--;

	if (unlikely(calls->in_transaction) && stack->frames.count < calls->transaction_depth) {
		calls->transaction_depth = stack->frames.count;
		if (!result && frame__is_call(frame))
			result = vector__push(&calls->rolled_back, *frame);
	}
	return result;
}

int frames__close_hidden(struct call_stack *calls)
{
	calls->transfer = *vector__last(&calls->stack.held);
	return close_top(calls, &calls->stack, 0);
}

int frames__unwind(struct call_stack *calls, struct stack *stack, size_t depth)
{
	int result = 0;

	while (!result && stack->frames.count > depth)
		result = close_top(calls, stack, CALL_NO_RETURN);
	return result;
}

int frames__return(struct call_stack *calls, size_t depth)
{
	return frames__unwind(calls, &calls->stack, depth + 1) ?:
								 close_top(calls, &calls->stack, 0);
}

int frames__doubt(struct call_stack *calls, enum call_doubt doubt, const struct branch *branch)
{
	if (calls->stack.frames.count)
		stack__top(&calls->stack)->flags |= CALL_UNDECIDED;
	return calls->context->doubt(calls->context, doubt, calls->stack.thread, branch);
}
