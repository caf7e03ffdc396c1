/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What most edges do to a stack follows from the edge alone. It is worked out once, as a rule. */
#pragma once

#include "calls/loops.h"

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
