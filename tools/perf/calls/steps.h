/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The inner loop of the call stacks. It applies the rules of edges for as long as the stack
 * is in its usual state. It stops at anything else, and leaves that to call_stack__branch().
 */
#pragma once

#include "calls/call_stack.h"
#include "calls/known_calls.h"

/*
 * Takes tokens from @cursor, and adds their steps to @batch, until the batch is full or a
 * token has no rule that applies. It never stops between a tick and its edge. @rules has
 * one for each token. The batch's first step has the sample id @first_sample.
 */
void call_stack__steps(struct call_stack *calls, struct step_rule *rules, struct known_calls *known,
		       struct token_cursor *cursor, struct step_batch *batch,
		       uint64_t first_sample);
/*
 * Call this when call_stack__branch() has taken the batch's last step. If a mark can say
 * all that it did, the step gets that mark, and the segment goes on.
 */
void call_stack__mark_step(struct call_stack *calls, struct step_batch *batch);
