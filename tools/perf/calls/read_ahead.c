// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/read_ahead.h"

#include <errno.h>

static int examine_return(struct read_ahead *ahead, const struct branch *branch)
{
	uint64_t expected;

	if (!ahead->open_calls.count)
		return vector__push(&ahead->returns, branch->to) ?: EVIDENCE_RETURN;
	expected = ahead->open_calls.items[--ahead->open_calls.count];
	return expected == branch->to || expected == ANY_ADDRESS ? EVIDENCE_NONE : EVIDENCE_OVER;
}

/* The program resumes. At the start of another function, that is a signal handler. */
static int examine_resume(struct read_ahead *ahead, const struct branch *branch)
{
	uint64_t left_ip = ahead->left_ip;

	ahead->left_ip = 0;
	if (!is_function_start(branch->target) || branch->to == left_ip)
		return EVIDENCE_NONE;
	return left_ip ? vector__push(&ahead->open_calls, ANY_ADDRESS) : EVIDENCE_OVER;
}

static int examine_indirect_jump(struct read_ahead *ahead, const struct branch *branch)
{
	/* The lazy resolver restores its stack pointer from a register, and then jumps. */
	if (ahead->switched && ahead->resolvers) {
		ahead->resolvers--;
		ahead->switched = false;
	}
	if (ahead->switched)
		return EVIDENCE_OVER;
	if ((branch->traits & TRAIT_AFTER_POP) && ahead->open_calls.count &&
	    *vector__last(&ahead->open_calls) == branch->to)
		ahead->open_calls.count--;
	return EVIDENCE_NONE;
}

int read_ahead__examine(struct read_ahead *ahead, const struct branch *branch)
{
	if (branch->traits & (TRAIT_AFTER_GAP | TRAIT_AFTER_NO_CODE))
		return EVIDENCE_OVER;
	if (branch->flags & BRANCH_TX_ABORT)
		return EVIDENCE_OVER;
	if (branch->traits & (TRAIT_LOADS_STACK | TRAIT_RESTORES_STACK))
		ahead->switched = branch->traits & TRAIT_LOADS_STACK;
	ahead->resolvers += !!(branch->traits & TRAIT_TO_LAZY_STUB);

	if (branch->flags & BRANCH_TRACE_END) {
		ahead->left_ip = branch->from;
		return EVIDENCE_NONE;
	}
	if ((branch->flags & BRANCH_TRACE_BEGIN) || branch__leaves_kernel(branch))
		return examine_resume(ahead, branch);
	if (branch__is_plain(branch, BRANCH_CALL)) {
		if (ahead->switched)
			return EVIDENCE_OVER;
		return vector__push(&ahead->open_calls, branch->from + branch->length);
	}
	if (branch__is_plain(branch, BRANCH_RETURN))
		return ahead->switched ? EVIDENCE_OVER : examine_return(ahead, branch);
	if ((branch->traits & TRAIT_INDIRECT) && !(branch->flags & BRANCH_CALL))
		return examine_indirect_jump(ahead, branch);
	return EVIDENCE_NONE;
}

void read_ahead__reset(struct read_ahead *ahead)
{
	ahead->returns.count = ahead->open_calls.count = ahead->resolvers = 0;
	ahead->switched = false;
	ahead->left_ip = 0;
}

void read_ahead__free(struct read_ahead *ahead)
{
	vector__free(&ahead->entries);
	vector__free(&ahead->returns);
	vector__free(&ahead->open_calls);
}
