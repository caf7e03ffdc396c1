/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Non-local jumps: longjmp, exceptions and coroutine switches. In a trace, one
 * is a return that does not match its call, or an indirect jump that is no tail
 * call. Private to this folder.
 */
#pragma once

#include "calls/state.h"

/* Finds the stack and frame that the jump goes to. If several fit, it starts to read ahead. */
int unwind__nonlocal_jump(struct call_stack *calls, const struct branch *branch);
/* Whether the returns that were read ahead leave at most one candidate for the jump. */
bool unwind__is_decided(const struct call_stack *calls);
/* Whether a return to that address shows that the wrong coroutine was chosen earlier. */
bool unwind__was_mistaken(const struct call_stack *calls, uint64_t return_to);
/* Makes the stack fit the code at @ip, which executes after a stretch that we could not follow. */
int unwind__after_gap(struct call_stack *calls, struct location at, uint64_t ip, uint16_t traits);
