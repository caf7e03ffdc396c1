// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A trace has branches, not calls, and no stack pointer. This file charges each
 * branch to the function that took it, matches plain returns, and hands the
 * rest on: jumps.c for calls, stubs and tail calls; unwind.c for longjmp,
 * exceptions and coroutines; interrupts.c for signals and the kernel.
 */
#include "calls/frames.h"

#define UNUSUAL_FLAGS (~(BRANCH | BRANCH_CONDITIONAL | BRANCH_IN_TX))
#define UNUSUAL_TRAITS (~(TRAIT_FRAME_LIVE | TRAIT_TO_SETJMP))
#define KERNEL_FLAGS (BRANCH_SYSCALL | BRANCH_INTERRUPT | BRANCH_VM_ENTRY | BRANCH_VM_EXIT)

struct call_stack *call_stack__new(struct call_context *context, struct thread *thread,
				   struct call_stack *sibling)
{
	struct call_stack *calls = calloc(1, sizeof(*calls));

	if (!calls)
		return NULL;
	calls->parking = parking__share(sibling ? sibling->parking : NULL);
	if (!calls->parking) {
		free(calls);
		return NULL;
	}
	calls->context = context;
	calls->stack.thread = thread;
	return calls;
}

void call_stack__delete(struct call_stack *calls)
{
	if (!calls)
		return;
	parking__release(calls->parking);
	stack__free(&calls->stack);
	vector__free(&calls->rolled_back);
	vector__free(&calls->deferred);
	vector__free(&calls->returns_ahead);
	free(calls);
}

static bool is_plain(const struct branch *branch, uint16_t flag)
{
	return (branch->flags & ~BRANCH_IN_TX) == (BRANCH | flag) &&
	       !(branch->traits & TRAIT_ACTS_AS_JUMP);
}

static int follow_return(struct call_stack *calls, const struct branch *branch)
{
	struct stack *stack = &calls->stack;
	size_t start = stack__chain_start(stack, stack->frames.count - 1);
	const struct frame *frame = &stack->frames.items[start];
	bool from_handler = start && frame->return_to == ANY_ADDRESS && !calls->switched &&
			    !frame__is_call(frame - 1);
	bool matches = frame->return_to == branch->to && start &&
		       !(calls->switched &&
			 parking__first_waiter(calls->parking, WAITS_TO_RETURN, branch->to));

	calls->transfer.kind = TRANSFER_NONE;
	if (likely(frame__is_call(frame) && (matches || from_handler))) {
		calls->switched = false;
		return frames__return(calls, start);
	}
	/* It has pushed the address of a function. */
	if (!calls->switched && frame->return_to != ANY_ADDRESS &&
	    is_function_start(branch->target))
		return jumps__jump(calls, branch);
	return unwind__far_jump(calls, branch);
}

static int follow_unusual(struct call_stack *calls, const struct branch *branch)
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
	if ((flags & KERNEL_FLAGS) ||
	    (is_kernel_address(branch->from) && !is_kernel_address(branch->to)))
		return interrupts__leave_kernel(calls, branch);
	if (flags & BRANCH)
		return jumps__jump(calls, branch);

	/* A branch in code that we cannot read: only a change of function tells anything. */
	if (function_at(branch->source) == function_at(branch->target))
		return 0;
	return unwind__after_gap(calls, branch->target, branch->to, branch->traits);
}

/* Makes sure that the top frame is the function that takes the branch. */
static int find_footing(struct call_stack *calls, const struct branch *branch)
{
	bool begins = !branch->from ||
		      (!(branch->flags & BRANCH) && is_kernel_address(branch->from) &&
		       !is_kernel_address(branch->to));

	if (calls->stack.frames.count)
		return begins ? 0 :
				unwind__after_gap(calls, branch->source, branch->from,
						  branch->traits);
	if (!begins)
		return frames__open_unseen(calls, branch->source, branch->from, 0);
	calls->left_at = calls->resume_at = branch->to;
	return frames__open_unseen(calls, branch->target, branch->to, 0);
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
		int result = find_footing(calls, branch);

		if (result)
			return result;
	}

	top = stack__top(stack);
	*path = top->path;
	top->path->self.branches++;
	top->path->self.insns += branch->insns;
	top->path->self.time += elapsed;
	stack->counts.branches++;
	stack->counts.insns += branch->insns;
	stack->counts.cycles += branch->cycles;

	if (!(branch->flags & UNUSUAL_FLAGS) && !(branch->traits & UNUSUAL_TRAITS) &&
	    branch->source.symbol == branch->target.symbol && branch->flags &&
	    calls->transfer.kind == TRANSFER_NONE)
		return loops__jump(&calls->context->loops, &top->skipped, branch);
	return follow_unusual(calls, branch);
}

/* Whether the branches up to this one have said all that they can about the ambiguous jump. */
static int gather_evidence(struct call_stack *calls, const struct branch *branch, bool *enough)
{
	/* After another far jump, or a signal, returns no longer speak of this one. */
	*enough = (branch->traits & (TRAIT_LOADS_STACK | TRAIT_AFTER_GAP | TRAIT_AFTER_NO_CODE)) ||
		  ((branch->flags & BRANCH_TRACE_BEGIN) && is_function_start(branch->target)) ||
		  calls->deferred.count == MAX_LOOKAHEAD;
	if (*enough)
		return 0;
	if (is_plain(branch, BRANCH_CALL)) {
		calls->calls_ahead++;
	} else if (is_plain(branch, BRANCH_RETURN) && calls->calls_ahead) {
		calls->calls_ahead--;
	} else if (is_plain(branch, BRANCH_RETURN)) {
		if (vector__push(&calls->returns_ahead, branch->to))
			return -ENOMEM;
		*enough = unwind__is_decided(calls);
	}
	return 0;
}

static int stop_looking_ahead(struct call_stack *calls);

static int look_ahead(struct call_stack *calls, const struct deferred_branch *next)
{
	bool enough = false;
	int result = vector__push(&calls->deferred, *next) ?:
			     gather_evidence(calls, &next->branch, &enough);

	return result || !enough ? result : stop_looking_ahead(calls);
}

static int replay(struct call_stack *calls, const struct deferred_branch *next)
{
	struct call_context *context = calls->context;
	int result;

	if (calls->deferred.count)
		return look_ahead(calls, next);
	result = follow(calls, &next->branch, next->sample, &calls->replayed_path);
	if (context->place)
		context->place(context, &next->branch, next->sample, calls->replayed_path);
	return result;
}

/* Takes the ambiguous jump, and then the branches that waited, which may defer again. */
static int stop_looking_ahead(struct call_stack *calls)
{
	__typeof__(calls->deferred) deferred = calls->deferred;
	int result;

	calls->deferred = (__typeof__(deferred)){ 0 };
	calls->looked_ahead = true;
	result = unwind__far_jump(calls, &deferred.items[0].branch);
	calls->looked_ahead = false;
	calls->returns_ahead.count = calls->calls_ahead = 0;
	for (size_t i = 1; !result && i < deferred.count; i++)
		result = replay(calls, &deferred.items[i]);
	vector__free(&deferred);
	return result;
}

int call_stack__branch(struct call_stack *calls, const struct branch *branch, uint64_t sample,
		       const struct call_path **path)
{
	int result;

	if (likely(!calls->deferred.count))
		return follow(calls, branch, sample, path);
	result = look_ahead(calls, &(struct deferred_branch){ *branch, sample });
	/* The first of the deferred branches has been charged, and has its path. */
	*path = calls->deferred.count > 1 ? call_stack__path(calls) : calls->replayed_path;
	return result ?: calls->deferred.count > 1 ? CALL_STACK_READS_AHEAD : 0;
}

bool call_stack__is_reading_ahead(const struct call_stack *calls)
{
	return calls->deferred.count > 1;
}

const struct call_path *call_stack__path(const struct call_stack *calls)
{
	return calls->stack.frames.count ? stack__top(&calls->stack)->path : NULL;
}

static int settle(struct call_stack *calls)
{
	int result = 0;

	while (!result && calls->deferred.count)
		result = stop_looking_ahead(calls);
	return result;
}

int call_stack__inherit(struct call_stack *child, struct call_stack *parent)
{
	struct stack *stack = &child->stack;
	int result = settle(parent);

	stack->sample = parent->stack.sample;
	stack->time = parent->stack.time;
	vector__for_each(frame, &parent->stack.frames)
		result = result ?: frames__reopen(child, frame);
	vector__for_each(landing, &parent->stack.landings)
		result = result ?: vector__push(&stack->landings, *landing);
	child->left_at = parent->left_at;
	child->resume_at = parent->resume_at;
	return result;
}

int call_stack__end(struct call_stack *calls)
{
	int result = settle(calls);

	calls->in_transaction = false;
	/* A child that was not traced made none of the calls that it inherited. */
	if (!calls->stack.counts.branches && !parking__oldest(calls->parking))
		return result;
	return result ?: frames__unwind(calls, &calls->stack, 0) ?: parking__end(calls);
}
