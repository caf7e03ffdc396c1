// SPDX-License-Identifier: GPL-2.0-or-later
/* The stacks of a process that are not running, by the places where each could go on. */
#include "calls/frames.h"

/* Nothing says that a coroutine was abandoned; past this many, the oldest are ended. */
#define MAX_PARKED_STACKS (1 << 17)

struct parking {
	TAILQ_HEAD(, parked_stack) stacks; /* oldest first */
	size_t count, users;
	struct hash queues; /* struct waiters, by place and reason */
	struct arena memory;
};

struct parking *parking__share(struct parking *parking)
{
	if (!parking && (parking = calloc(1, sizeof(*parking))))
		TAILQ_INIT(&parking->stacks);
	if (parking)
		parking->users++;
	return parking;
}

const struct waiter *parking__first_waiter(const struct parking *parking, enum wait_reason reason,
					   uint64_t place)
{
	const struct waiters *queue = hash__find(&parking->queues, place, reason);

	return queue ? TAILQ_FIRST(queue) : NULL;
}

struct parked_stack *parking__oldest(const struct parking *parking)
{
	return TAILQ_FIRST(&parking->stacks);
}

static int enqueue(struct parking *parking, struct parked_stack *parked, enum wait_reason reason,
		   uint64_t place, size_t depth)
{
	struct waiters *queue = hash__find(&parking->queues, place, reason);
	struct waiter *waiter;

	if (!place)
		return 0;
	if (!queue) {
		queue = arena__alloc(&parking->memory, sizeof(*queue));
		if (!queue || hash__put(&parking->queues, place, reason, queue))
			return -ENOMEM;
		TAILQ_INIT(queue);
	}
	waiter = &parked->waiters[parked->waiter_count++];
	waiter->candidate = (struct candidate){ parked, depth, reason == WAITS_TO_RETURN };
	waiter->queue = queue;
	TAILQ_INSERT_TAIL(queue, waiter, link);
	return 0;
}

/* Takes over what @stack holds. */
static int park(struct parking *parking, struct stack *stack)
{
	const struct frame *top = stack__top(stack);
	size_t depth = stack->frames.count;
	struct parked_stack *parked =
		malloc(sizeof(*parked) + (stack->landings.count + 2) * sizeof(struct waiter));
	int result;

	if (!parked) {
		stack__free(stack);
		return -ENOMEM;
	}
	*parked = (struct parked_stack){ .stack = *stack };
	TAILQ_INSERT_TAIL(&parking->stacks, parked, link);
	parking->count++;
	result =
		enqueue(parking, parked, WAITS_TO_RETURN, top->return_to, stack__chain_start(stack, depth - 1)) ?:
			enqueue(parking, parked, WAITS_IN_FUNCTION, (uintptr_t)top->path->symbol,
				depth);
	vector__for_each(landing, &stack->landings)
		result = result ?:
				  enqueue(parking, parked, WAITS_FOR_LONGJMP, landing->address,
					  landing->depth);
	return result;
}

static struct stack take(struct parking *parking, struct parked_stack *parked)
{
	struct stack stack = parked->stack;

	for (size_t i = 0; i < parked->waiter_count; i++)
		TAILQ_REMOVE(parked->waiters[i].queue, &parked->waiters[i], link);
	TAILQ_REMOVE(&parking->stacks, parked, link);
	parking->count--;
	free(parked);
	return stack;
}

static int end_stack(struct call_stack *calls, struct stack stack)
{
	int result = frames__unwind(calls, &stack, 0);

	stack__free(&stack);
	return result;
}

int parking__switch(struct call_stack *calls, struct parked_stack *next)
{
	struct parking *parking = calls->parking;
	struct stack leaving = calls->stack;
	int result;

	calls->stack = next ? take(parking, next) : (struct stack){ 0 };
	calls->stack.thread = leaving.thread;
	calls->stack.sample = leaving.sample;
	calls->stack.time = leaving.time;
	calls->in_transaction = false;
	if (leaving.finished)
		return end_stack(calls, leaving);
	result = park(parking, &leaving);
	if (!result && parking->count > MAX_PARKED_STACKS)
		result = end_stack(calls, take(parking, parking__oldest(parking)));
	return result;
}

int parking__end(struct call_stack *calls)
{
	struct parking *parking = calls->parking;
	int result = 0;

	if (parking->users > 1)
		return 0;
	for (struct parked_stack *parked = parking__oldest(parking), *next; parked && !result;
	     parked = next) {
		next = TAILQ_NEXT(parked, link);
		result = end_stack(calls, take(parking, parked));
	}
	return result;
}

void parking__release(struct parking *parking)
{
	if (--parking->users)
		return;
	for (struct parked_stack *parked = parking__oldest(parking), *next; parked; parked = next) {
		next = TAILQ_NEXT(parked, link);
		stack__free(&parked->stack);
		free(parked);
	}
	hash__free(&parking->queues);
	arena__free(&parking->memory);
	free(parking);
}
