/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The flow is the path of a thread through its code. This part, which the BTS and
 * PT decoders share, tracks the current address, counts instructions and writes
 * the items. The decoders tell it which way each branch went.
 */
#pragma once

#include "decode/trace.h"

#define STACK_TRAITS (TRAIT_LOADS_STACK | TRAIT_RESTORES_STACK)

struct flow {
	struct trace_decoder decoder; /* first, so that free() releases a decoder */
	const struct trace_config *config;
	struct code_view *view; /* valid during decode() only */
	struct trace_chunk *chunk; /* likewise */

	uint64_t ip; /* of the next instruction to execute; valid if has_ip */
	bool has_ip; /* false while tracing is off, and after a fault */
	uint16_t tx_flag; /* BRANCH_IN_TX inside a transaction, else 0 */

	/* Gathered since the last branch, for the next one. */
	uint32_t insns, cycles;
	uint16_t traits;

	uint64_t unsampled_insns; /* executed since the last instruction sample */
	uint64_t next_sample_time; /* valid if the config has a time_period */
};

void flow__init(struct flow *flow, const struct trace_config *config);
void flow__sample_instructions(struct flow *flow, struct location start, unsigned int count);

/* Counts the first @count instructions of the block at the ip. The ip does not move. */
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

/* Completes an item whose source is filled in already, and moves the ip to @to. */
static inline struct branch *flow__finish_branch(struct flow *flow, struct trace_item *item,
						 uint64_t to)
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

/* Counts the block at the ip, and takes its branch. */
static inline struct branch *flow__branch(struct flow *flow, const struct block *block, uint64_t to)
{
	unsigned int last = block->size - block->last_length;
	struct trace_item *item;

	flow__count(flow, block, block->insns);
	item = &flow->chunk->items[flow->chunk->count++];
	item->branch.from = flow->ip + last;
	item->branch.source = (struct location){ block->start.symbol, block->start.offset + last };
	item->branch.flags = block->flags | flow->tx_flag;
	item->branch.traits = block->traits;
	item->branch.length = block->last_length;
	return flow__finish_branch(flow, item, to);
}

/* A branch that no instruction made: an interrupt, an abort, or the start or end of tracing. */
struct branch *flow__implicit_branch(struct flow *flow, uint64_t from, uint64_t to, uint16_t flags);
/* Tracing starts at @ip. */
void flow__begin(struct flow *flow, uint64_t ip);
/* Counts the current block up to @ip, which is inside it. False if no instruction starts there. */
bool flow__advance_to(struct flow *flow, const struct block *block, uint64_t ip);
/* Adds an item at @ip, with the current time. */
struct trace_item *flow__event(struct flow *flow, enum trace_item_kind kind, uint8_t code,
			       uint64_t ip);
/* Reports a fault, and forgets the ip. */
void flow__fault(struct flow *flow, enum trace_fault fault, uint64_t ip);

static inline bool flow__has_room(const struct flow *flow, uint64_t horizon)
{
	return flow->chunk->count < flow->chunk->limit && flow->decoder.time < horizon;
}

/* Ignores a time in the past, and stays below END_OF_TIME, which marks the end of the trace. */
void flow__set_tsc(struct flow *flow, uint64_t tsc);
