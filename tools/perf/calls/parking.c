// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "calls/frames.h"

/* A coroutine that has finished stays parked too; past this many, the oldest are ended. */
#define MAX_PARKED_STACKS 16384

bool parking__awaits(const struct parking *parking, uint64_t address)
{
	vector__for_each(parked, &parking->stacks)
		if (parked->resume_at == address)
			return true;
	return false;
}

static struct stack take(struct parking *parking, size_t index)
{
	struct parked_stack *parked = &parking->stacks.items[index];
	struct stack stack = parked->stack;

	memmove(parked, parked + 1, (--parking->stacks.count - index) * sizeof(*parked));
	return stack;
}

static int end_parked(struct call_stack *calls, size_t index)
{
	struct stack stack = take(calls->parking, index);
	int result = frames__unwind(calls, &stack, 0);

	stack__free(&stack);
	return result;
}

int parking__switch(struct call_stack *calls, size_t index)
{
	struct parking *parking = calls->parking;
	struct parked_stack leaving = { stack__top(&calls->stack)->return_to, calls->stack };

	if (vector__push(&parking->stacks, leaving))
		return -ENOMEM;
	calls->stack = index == RUNNING_STACK ? (struct stack){ 0 } : take(parking, index);
	calls->stack.thread = leaving.stack.thread;
	calls->stack.sample = leaving.stack.sample;
	calls->stack.time = leaving.stack.time;
	calls->in_transaction = false;
	return parking->stacks.count > MAX_PARKED_STACKS ? end_parked(calls, 0) : 0;
}

int parking__end(struct call_stack *calls)
{
	int result = 0;

	for (size_t i = calls->parking->stacks.count; !result && i--;)
		if (calls->parking->stacks.items[i].stack.thread == calls->stack.thread)
			result = end_parked(calls, i);
	return result;
}

void parking__release(struct parking *parking)
{
	if (--parking->users)
		return;
	vector__for_each(parked, &parking->stacks)
		stack__free(&parked->stack);
	vector__free(&parking->stacks);
	free(parking);
}
