/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Uses the software engine's word on where a non-local jump goes. Private to this folder. */
#pragma once

#include "calls/state.h"

/* The first few stacks and frames that fit a hint, the likeliest first. */
struct hinted {
	struct candidate items[8];
	size_t count;
};

/* Takes a hint that stands before the thread's next branch. */
void hints__take(struct call_stack *calls, const struct stack_hint *hint);

/* Finds none if the jump has no hint, or if what that names began before the trace. */
struct hinted hints__find(const struct call_stack *calls, const struct branch *jump);
/* Whether the hint shows that the jump does not go to this stack. */
bool hints__rule_out(const struct call_stack *calls, const struct stack *stack);

/* Due before the jump is taken. */
void hints__leave_stack(struct call_stack *calls);
/* Due after a jump that was not a guess. */
int hints__enter_stack(struct call_stack *calls);
