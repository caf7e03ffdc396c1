// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/pt/pt_walk.h"

#define PLAIN_RETURN (BRANCH | BRANCH_RETURN)

static uint64_t direct_target(const struct flow *flow, const struct block *block)
{
	return pt_block__target(block, flow->at.ip);
}

static void push_return(struct pt_walk *walk, const struct block *block)
{
	walk->returns[walk->return_top++ % RETURN_RING_SIZE] = walk->flow.at.ip + block->size;
	walk->return_count += walk->return_count < RETURN_STACK_SIZE;
}

static uint64_t pop_return(struct pt_walk *walk)
{
	if (!walk->return_count)
		return 0;
	walk->return_count--;
	return walk->returns[--walk->return_top % RETURN_RING_SIZE];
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
	bool ends = walk->goal == GOAL_DISABLE;

	flow__branch(&walk->flow, block, walk->goal_ip,
		     block->flags | (ends ? BRANCH_TRACE_END : 0));
	if (ends)
		walk->flow.has_ip = false;
	pt_walk__set_goal(walk, walk->tnt_count ? GOAL_TNT : GOAL_NONE, 0);
}

/* Whether the TIP.PGD that is the goal belongs to a direct branch to @target. */
static bool disables_at(const struct pt_walk *walk, uint64_t target)
{
	if (likely(walk->goal != GOAL_DISABLE))
		return false;
	if (walk->goal_ip)
		return walk->goal_ip == target;
	return pt_filters__exclude(&walk->flow.config->filters, walk->flow.workspace->view.thread,
				   target);
}

static int walk_conditional(struct pt_walk *walk, const struct block *block)
{
	struct flow *flow = &walk->flow;

	if (likely(walk->goal == GOAL_TNT)) {
		if (take_tnt_bit(walk))
			flow__branch(flow, block, direct_target(flow, block), block->flags);
		else
			flow__fall_through(flow, block);
		return 0;
	}
	/* Without a TNT bit, it can only be a branch that leaves an address filter's range. */
	if (!disables_at(walk, direct_target(flow, block)))
		return FAULT_MISMATCH;
	walk->goal_ip = direct_target(flow, block);
	take_goal(walk, block);
	return 0;
}

static int walk_direct(struct pt_walk *walk, const struct block *block)
{
	struct flow *flow = &walk->flow;
	uint64_t target = direct_target(flow, block);

	if (disables_at(walk, target)) {
		walk->goal_ip = target;
		take_goal(walk, block);
		return 0;
	}
	/* Brent's cycle detection: the mark moves at each power of two. */
	if (walk->jumps && target == walk->loop_mark)
		return FAULT_ENDLESS_LOOP;
	walk->jumps++;
	if (!(walk->jumps & (walk->jumps - 1)))
		walk->loop_mark = target;

	if (pt_block__pushes_return(block))
		push_return(walk, block);
	flow__branch(flow, block, target, block->flags);
	return 0;
}

static int walk_indirect(struct pt_walk *walk, const struct block *block)
{
	if (walk->goal == GOAL_FUP)
		return FAULT_MISMATCH;
	if (walk->goal != GOAL_TNT) {
		if (pt_block__pushes_return(block))
			push_return(walk, block);
		else if (block->flags == PLAIN_RETURN)
			pop_return(walk);
		take_goal(walk, block);
	} else if (block->flags == PLAIN_RETURN) {
		if (!walk->return_count || !take_tnt_bit(walk))
			return FAULT_MISMATCH;
		flow__branch(&walk->flow, block, pop_return(walk), block->flags);
	} else {
		/* A deferred TIP: it comes after the TNT packet, whose other bits must wait. */
		walk->goal = GOAL_NONE;
		walk->untimed_insns -= block->insns;
	}
	return 0;
}

static bool contains_fup(const struct pt_walk *walk, const struct block *block)
{
	return unlikely(walk->goal == GOAL_FUP) && (walk->goal_ip == walk->flow.at.ip ||
						    walk->goal_ip - walk->flow.at.ip < block->size);
}

static int walk_to_fup(struct pt_walk *walk, const struct block *block)
{
	uint32_t insns = walk->flow.at.insns;

	walk->goal = GOAL_NONE;
	if (!flow__advance_to(&walk->flow, block, walk->goal_ip))
		return FAULT_MISMATCH;
	walk->untimed_insns += walk->flow.at.insns - insns;
	return 0;
}

static int walk_block(struct pt_walk *walk, const struct block *block)
{
	struct flow *flow = &walk->flow;

	if (contains_fup(walk, block))
		return walk_to_fup(walk, block);
	walk->untimed_insns += block->insns;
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

void pt_walk__read_time(struct pt_walk *walk, const struct pt_packet *packet, uint64_t reference)
{
	uint64_t cycles = pt_time__update(&walk->time, walk->flow.config, packet, reference);

	if (packet->type != ppt_cbr)
		walk->untimed_insns = 0;
	if (walk->flow.has_ip || walk->enabled)
		walk->pending_cycles += cycles;
	walk->time_pending = true;
}

void pt_walk__apply_time(struct pt_walk *walk)
{
	if (walk->time.tsc)
		flow__set_tsc(&walk->flow, walk->time.tsc);
	walk->flow.cycles += walk->pending_cycles;
	walk->pending_cycles = 0;
	walk->time_pending = false;
}

/*
 * User code must sort after the records, such as mmaps, that the kernel wrote before it
 * returned. Timing packets can be too rare for that, so the time is estimated from the
 * number of instructions, as in perf.
 */
static void enter_user_mode(struct pt_walk *walk, uint64_t more_insns)
{
	if (walk->time.tsc)
		flow__set_tsc(&walk->flow, pt_time__after(&walk->time, walk->flow.config,
							  walk->untimed_insns + more_insns));
	walk->leaves_kernel = false;
}

void pt_walk__begin(struct pt_walk *walk, uint64_t ip)
{
	pt_walk__apply_time(walk);
	if (!is_kernel_address(ip))
		enter_user_mode(walk, 0);
	flow__begin(&walk->flow, ip);
	walk->begin_pending = false;
}

void pt_walk__fault(struct pt_walk *walk, enum trace_fault fault)
{
	pt_walk__apply_time(walk);
	flow__fault(&walk->flow, fault, walk->flow.has_ip ? walk->flow.at.ip : 0);
	walk->goal = GOAL_NONE;
	walk->tnt_count = walk->return_count = 0;
	walk->leaves_kernel = walk->begin_pending = false;
}

static bool needs_new_time(const struct pt_walk *walk, const struct block *block)
{
	return !block->size || pt_block__may_be_stale(block, walk->flow.config) ||
	       pt_block__needs_packet(block) || contains_fup(walk, block) ||
	       disables_at(walk, direct_target(&walk->flow, block));
}

/* Only the block's branch has the new time. Samples of earlier instructions keep the old one. */
static int walk_after_pause(struct pt_walk *walk, const struct block *block)
{
	uint64_t branch_ip = walk->flow.at.ip + block->size - block->last_length;
	struct trace_chunk *chunk = walk->flow.chunk;
	size_t first = chunk->item_count;
	int fault = walk_block(walk, block);

	for (struct trace_item *item = chunk->items + first;
	     item < chunk->items + chunk->item_count; item++)
		if (item->kind == ITEM_INSTRUCTION && item->branch.from != branch_ip)
			item->branch.time = walk->time_before;
	walk->time_before = 0;
	return fault;
}

int pt_walk__advance(struct pt_walk *walk)
{
	const bool pauses = walk->time_pending || walk->leaves_kernel;
	struct flow *flow = &walk->flow;
	int fault = 0;

	if (unlikely(walk->begin_pending)) {
		flow__begin(flow, flow->at.ip);
		walk->begin_pending = false;
	}
	if (unlikely(walk->time_before))
		return walk_after_pause(walk, flow__block(flow, flow->at.ip));
	while (!fault && walk->goal != GOAL_NONE && !trace_chunk__is_full(flow->chunk)) {
		const struct block *block = flow__block(flow, flow->at.ip);

		if (unlikely(pauses) && needs_new_time(walk, block)) {
			/* With a period of time, the new time causes the sample, so it keeps that. */
			walk->time_before = flow->config->insn_period ? flow->decoder.time : 0;
			pt_walk__apply_time(walk);
			if (walk->leaves_kernel)
				enter_user_mode(walk, block->insns);
			break;
		}
		fault = walk_block(walk, block);
	}
	return fault;
}

void pt_walk__save_state(const struct pt_walk *walk, struct decoder_state *state)
{
	const struct pt_time *time = &walk->time;

	flow__save_state(&walk->flow, state);
	DECODER_STATE__ADD(state, walk->enabled, walk->tnt_count, walk->tnt_count ? walk->tnt : 0,
			   walk->untimed_insns, walk->time_before, walk->pending_cycles,
			   walk->time_pending, walk->leaves_kernel, walk->begin_pending);
	DECODER_STATE__ADD(state, time->tsc, time->exact_tsc, time->cycles, time->tma_tsc,
			   time->tma_ticks, time->ctc, time->ctc_bits, time->core_ratio,
			   time->has_cyc, walk->return_count);
	for (unsigned int back = 1; back <= walk->return_count; back++)
		DECODER_STATE__ADD(state,
				   walk->returns[(walk->return_top - back) % RETURN_RING_SIZE]);
}
