// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/pt_walk.h"

#define PLAIN_CALL (BRANCH | BRANCH_CALL)
#define PLAIN_RETURN (BRANCH | BRANCH_RETURN)

static uint64_t direct_target(const struct flow *flow, const struct block *block)
{
	return flow->ip + block->size + block->displacement;
}

static void push_return(struct pt_walk *walk, const struct block *block)
{
	walk->returns[walk->return_top++ % RETURN_STACK_SIZE] = walk->flow.ip + block->size;
	walk->return_count += walk->return_count < RETURN_STACK_SIZE;
}

static uint64_t pop_return(struct pt_walk *walk)
{
	if (!walk->return_count)
		return 0;
	walk->return_count--;
	return walk->returns[--walk->return_top % RETURN_STACK_SIZE];
}

static bool take_tnt_bit(struct pt_walk *walk)
{
	walk->tnt_count--;
	walk->jumps = 0;
	if (!walk->tnt_count)
		walk->goal = GOAL_NONE;
	return walk->tnt >> walk->tnt_count & 1;
}

static void take_goal(struct pt_walk *walk, const struct block *block)
{
	struct branch *branch = flow__branch(&walk->flow, block, walk->goal_ip);

	if (walk->goal == GOAL_DISABLE) {
		branch->flags |= BRANCH_TRACE_END;
		walk->flow.placed = false;
	}
	pt_walk__aim(walk, walk->tnt_count ? GOAL_TNT : GOAL_NONE, 0);
}

static int walk_conditional(struct pt_walk *walk, const struct block *block)
{
	struct flow *flow = &walk->flow;

	if (likely(walk->goal == GOAL_TNT)) {
		if (take_tnt_bit(walk))
			flow__branch(flow, block, direct_target(flow, block));
		else
			flow__fall_through(flow, block);
		return 0;
	}
	/* It may leave the range of an address filter. */
	if (walk->goal != GOAL_DISABLE || walk->goal_ip != direct_target(flow, block))
		return FAULT_MISMATCH;
	take_goal(walk, block);
	return 0;
}

static int walk_direct(struct pt_walk *walk, const struct block *block)
{
	struct flow *flow = &walk->flow;
	uint64_t target = direct_target(flow, block);

	if (walk->goal == GOAL_DISABLE && walk->goal_ip == target) {
		take_goal(walk, block);
		return 0;
	}
	/* Brent's cycle detection: the mark moves at each power of two. */
	if (walk->jumps && target == walk->marked_ip)
		return FAULT_ENDLESS_LOOP;
	walk->jumps++;
	if (!(walk->jumps & (walk->jumps - 1)))
		walk->marked_ip = target;

	if (block->flags == PLAIN_CALL && block->displacement)
		push_return(walk, block);
	flow__branch(flow, block, target);
	return 0;
}

static int walk_indirect(struct pt_walk *walk, const struct block *block)
{
	if (walk->goal == GOAL_FUP)
		return FAULT_MISMATCH;
	if (walk->goal != GOAL_TNT) {
		if (block->flags == PLAIN_CALL)
			push_return(walk, block);
		else if (block->flags == PLAIN_RETURN)
			pop_return(walk);
		take_goal(walk, block);
	} else if (block->flags == PLAIN_RETURN) {
		if (!walk->return_count || !take_tnt_bit(walk))
			return FAULT_MISMATCH;
		flow__branch(&walk->flow, block, pop_return(walk));
	} else {
		/* The CPU may send this branch's TIP after the TNT that it falls in. */
		walk->goal = GOAL_NONE;
	}
	return 0;
}

static int walk_block(struct pt_walk *walk)
{
	struct flow *flow = &walk->flow;
	const struct block *block = code_view__block(flow->view, flow->ip);

	if (unlikely(walk->goal == GOAL_FUP) &&
	    (walk->goal_ip == flow->ip || walk->goal_ip - flow->ip < block->size)) {
		walk->goal = GOAL_NONE;
		return flow__run_to(flow, block, walk->goal_ip) ? 0 : FAULT_MISMATCH;
	}
	if (block->flags & BRANCH_CONDITIONAL)
		return walk_conditional(walk, block);
	if (block->traits & TRAIT_INDIRECT)
		return walk_indirect(walk, block);
	if (block->flags)
		return walk_direct(walk, block);
	if (!block->size)
		return FAULT_NO_CODE;
	flow__fall_through(flow, block);
	return 0;
}

int pt_walk__run(struct pt_walk *walk)
{
	const struct trace_chunk *chunk = walk->flow.chunk;
	int fault = 0;

	while (!fault && walk->goal != GOAL_NONE && chunk->count < chunk->limit)
		fault = walk_block(walk);
	return fault;
}
