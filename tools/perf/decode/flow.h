/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows a thread through its code, counts the instructions, and writes the
 * items. The decoders only say which way each branch went.
 */
#pragma once

#include "decode/trace.h"

#define STACK_TRAITS (TRAIT_LOADS_STACK | TRAIT_RESTORES_STACK)

struct flow {
	struct trace_decoder decoder; /* first, so that free() releases a decoder */
	const struct trace_config *config;
	struct code_view *view;
	struct trace_chunk *chunk;

	uint64_t ip; /* of the next instruction */
	bool placed; /* the ip is known */
	uint16_t mode; /* BRANCH_IN_TX, or 0 */

	/* Since the last branch. */
	uint32_t insns, cycles;
	uint16_t traits;

	/* Since the last instruction sample. */
	uint64_t unsampled_insns, next_sample_time;
};

void flow__init(struct flow *flow, const struct trace_config *config);
void flow__sample_instructions(struct flow *flow, struct location start, unsigned int count);

/* Runs the first @count instructions of the block at the ip, but leaves the ip where it is. */
static inline void flow__count(struct flow *flow, const struct block *block, unsigned int count)
{
	flow->insns += count;
	if (unlikely(block->traits & STACK_TRAITS))
		flow->traits = (flow->traits & ~STACK_TRAITS) | (block->traits & STACK_TRAITS);
	if (unlikely(flow->config->insn_period | flow->config->time_period))
		flow__sample_instructions(flow, block->start, count);
}

static inline void flow__fall_through(struct flow *flow, const struct block *block)
{
	flow__count(flow, block, block->insns);
	flow->ip += block->size;
}

/* Fills in all but the source of a new branch, and goes to its target. */
static inline struct branch *flow__land(struct flow *flow, struct trace_item *item, uint64_t to)
{
	const struct block *target = code_view__block(flow->view, to);
	struct branch *branch = &item->branch;

	item->kind = ITEM_BRANCH;
	branch->to = to;
	branch->target = target->start;
	branch->time = flow->decoder.time;
	branch->insns = flow->insns;
	branch->cycles = flow->cycles;
	branch->traits |= flow->traits | target->entry_traits;
	flow->insns = flow->cycles = flow->traits = 0;
	flow->ip = to;
	return branch;
}

/* Runs the block at the ip, and takes its branch. */
static inline struct branch *flow__branch(struct flow *flow, const struct block *block, uint64_t to)
{
	unsigned int last = block->size - block->last_length;
	struct trace_item *item;

	flow__count(flow, block, block->insns);
	item = &flow->chunk->items[flow->chunk->count++];
	item->branch.from = flow->ip + last;
	item->branch.source = (struct location){ block->start.symbol, block->start.offset + last };
	item->branch.flags = block->flags | flow->mode;
	item->branch.traits = block->traits;
	item->branch.length = block->last_length;
	return flow__land(flow, item, to);
}

/* A branch that no instruction of the block accounts for: from an interrupt, or from 0. */
struct branch *flow__divert(struct flow *flow, uint64_t from, uint64_t to, uint16_t flags);
void flow__begin(struct flow *flow, uint64_t ip);
/* Runs the block at the ip up to @ip, which is inside it. False if no instruction starts there. */
bool flow__run_to(struct flow *flow, const struct block *block, uint64_t ip);
/* An item other than a branch. */
struct trace_item *flow__event(struct flow *flow, enum trace_item_kind kind, uint8_t code,
			       uint64_t ip);
/* Reports a fault, and forgets the ip. */
void flow__lose(struct flow *flow, enum trace_fault fault, uint64_t ip);

static inline bool flow__has_room(const struct flow *flow, uint64_t horizon)
{
	return flow->chunk->count < flow->chunk->limit && flow->decoder.time < horizon;
}

/* Time only goes forward, and only the end of the trace reaches END_OF_TIME. */
void flow__set_tsc(struct flow *flow, uint64_t tsc);
