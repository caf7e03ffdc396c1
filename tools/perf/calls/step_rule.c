// SPDX-License-Identifier: GPL-2.0-or-later
/* An edge gets a rule only if follow.c and jumps.c always treat it in that way. */
#include "calls/step_rule.h"

#include "calls/stack.h"

#define ROUTINE_TRAITS                                                                \
	(TRAIT_INDIRECT | TRAIT_AFTER_POP | TRAIT_FRAME_LIVE | TRAIT_RESTORES_STACK | \
	 TRAIT_TO_FRAME_USER)

static enum rule_kind kind_of_jump(const struct branch *jump)
{
	bool conditional = jump->flags & BRANCH_CONDITIONAL;
	bool may_be_call = !conditional && !(jump->traits & TRAIT_FRAME_LIVE);
	bool starts_function = is_function_start(jump->target);

	if (jump->source.symbol == jump->target.symbol &&
	    !(jump->traits & ~(TRAIT_FRAME_LIVE | TRAIT_TO_FRAME_USER)))
		return jump->to > jump->from ? RULE_FORWARD : RULE_BACKWARD;
	if (jump->traits & TRAIT_TO_STUB)
		return may_be_call ? RULE_JUMP_TO_STUB : RULE_NONE;
	if (function_at(jump->source) == function_at(jump->target) && !starts_function)
		return RULE_NO_CALL;
	if (function_at(jump->source) != function_at(jump->target) && starts_function)
		return may_be_call ? RULE_TAIL_CALL : RULE_NONE;
	return RULE_NONE;
}

static enum rule_kind kind_of_call(const struct branch *call)
{
	if (call->traits & TRAIT_TO_STUB)
		return RULE_CALL_TO_STUB;
	/* It may enter the body of a function with a split stack. */
	if ((call->traits & TRAIT_INDIRECT) && call->target.offset && !is_unknown(call->target) &&
	    !is_generated(call->target))
		return RULE_NONE;
	return RULE_CALL;
}

static enum rule_kind kind_of(const struct branch *branch)
{
	if (branch->traits & ~(ROUTINE_TRAITS | TRAIT_TO_STUB))
		return RULE_NONE;
	if (branch->flags & BRANCH_RETURN)
		return RULE_RETURN;
	if (branch->flags & BRANCH_CALL)
		return kind_of_call(branch);
	return kind_of_jump(branch);
}

void step_rule__init(struct step_rule *rule, const struct branch *branch)
{
	rule->insns = branch->insns;
	rule->kind = kind_of(branch);
	rule->may_leave_stub = !(branch->flags & (BRANCH_CALL | BRANCH_RETURN)) &&
			       !(branch->traits & ~ROUTINE_TRAITS) &&
			       is_function_start(branch->target);
	rule->from = branch->from;
	if (branch->flags & BRANCH_CALL)
		rule->return_to = branch->from + branch->length;
	rule->to = branch->to;
	if (rule->kind != RULE_BACKWARD)
		rule->caller = function_at(branch->source);
	rule->function = function_at(branch->target);
	rule->site = branch->source;
}
