/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The inner loop of the call stacks.
 *
 * What most edges do to a stack follows from the edge alone, and is worked out once,
 * as a rule. The loop applies rules for as long as the stack is in its usual state.
 * It stops at anything else, and leaves that branch to call_stack__branch().
 */
#pragma once

#include "calls/call_stack.h"
#include "calls/step_batch.h"

enum rule_kind {
	RULE_NONE, /* the loop stops */
	RULE_TICK, /* that of TOKEN_TICK */
	RULE_FORWARD, /* a direct jump inside a function */
	RULE_BACKWARD, /* likewise */
	RULE_NO_CALL, /* any other jump that stays in the same call */
	RULE_RETURN,
	RULE_CALL,
	RULE_TAIL_CALL,
	/* These need the next edge too, which must lead out of the stub. */
	RULE_CALL_TO_STUB,
	RULE_JUMP_TO_STUB,
};

/* All zeros is the rule of an edge that has not been taken yet. */
struct step_rule {
	uint64_t count; /* how often the edge was taken */
	uint32_t insns;
	uint8_t kind; /* enum rule_kind */
	bool may_leave_stub; /* it is a jump to the start of a function that is no stub */
	union {
		uint64_t from; /* of a jump */
		uint64_t return_to; /* of a call */
	};
	uint64_t to;
	union {
		struct loop *loop; /* RULE_BACKWARD; NULL until it is first needed */
		struct symbol *caller; /* any other: the function at the source */
	};
	struct symbol *function; /* at the target */
	struct location site;
};

_Static_assert(sizeof(struct step_rule) == 64, "a rule is one cache line");

/* Fills in all but the count. */
void step_rule__init(struct step_rule *rule, const struct branch *branch);

/*
 * Takes tokens from @cursor, and adds their steps to @batch, until the batch is full or a
 * token has no rule that applies. It never stops between a tick and its edge. @rules has
 * one for each token. The batch's first step has the sample id @first_sample.
 */
void call_stack__steps(struct call_stack *calls, struct step_rule *rules,
		       struct token_cursor *cursor, struct step_batch *batch,
		       uint64_t first_sample);
/*
 * Call this when call_stack__branch() has taken the batch's last step. If a mark can say
 * all that it did, the step gets that mark, and the segment goes on.
 */
void call_stack__mark_step(struct call_stack *calls, struct step_batch *batch);
