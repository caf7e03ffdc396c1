// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/flow.h"

#include <assert.h>

#define STACK_TRAITS (TRAIT_LOADS_STACK | TRAIT_RESTORES_STACK)
#define EDGE_FLAGS (BRANCH | BRANCH_CALL | BRANCH_RETURN | BRANCH_CONDITIONAL | BRANCH_IN_TX)

void flow__init(struct flow *flow, const struct trace_config *config)
{
	flow->config = config;
	flow->decoder.time = trace_config__start_time(config);
	flow->decoder.stop_at = UINT64_MAX;
}

void flow__save_state(const struct flow *flow, struct decoder_state *state)
{
	const struct position *at = &flow->at;

	DECODER_STATE__ADD(state, flow->decoder.time, flow->decoder.consumed, flow->has_ip,
			   flow->cycles, flow->unsampled_insns, flow->next_sample_time, at->ip,
			   at->tx_flag, at->traits, at->insns, at->code.size, at->code.insns,
			   (uintptr_t)at->code.start.symbol, at->code.start.offset);
}

static struct trace_item *add_item(struct flow *flow, struct trace_item item)
{
	struct trace_chunk *chunk = flow->chunk;

	assert(chunk->item_count < chunk->item_limit + CHUNK_SLACK);
	item.index = chunk->token_count;
	item.branch.time = flow->decoder.time;
	chunk->tokens[chunk->token_count++] = TOKEN_ITEM;
	chunk->items[chunk->item_count] = item;
	return &chunk->items[chunk->item_count++];
}

static struct trace_item *add_event(struct flow *flow, enum trace_item_kind kind, uint64_t ip,
				    struct location at)
{
	struct branch place = { .from = ip, .source = at, .flags = flow->at.tx_flag };

	return add_item(flow, (struct trace_item){ .kind = kind, .branch = place });
}

struct trace_item *flow__event(struct flow *flow, enum trace_item_kind kind, uint8_t number,
			       uint64_t ip)
{
	struct trace_item *item = add_event(flow, kind, ip, flow__block(flow, ip)->start);

	item->number = number;
	return item;
}

static void add_instruction(struct flow *flow, struct location at, uint64_t into_block)
{
	at.offset += into_block;
	add_event(flow, ITEM_INSTRUCTION, flow->at.ip + into_block, at)->raw.payload =
		flow->unsampled_insns;
	flow->unsampled_insns = 0;
}

static struct code code_at_ip(const struct flow *flow, struct location at)
{
	return thread__code(flow->workspace->view.thread, flow->at.ip, at);
}

/* Makes the samples that fall on the first @count instructions of the block at the ip. */
static void sample_instructions(struct flow *flow, struct location start, unsigned int count)
{
	uint64_t period = flow->config->insn_period, time = flow->decoder.time, offset = 0;

	if (flow__uses_edges(flow))
		return;
	if (!period) {
		flow->unsampled_insns += count;
		if (count && time >= flow->next_sample_time) {
			period = flow->config->time_period;
			flow->next_sample_time = time - time % period + period;
			add_instruction(flow, start, 0);
		}
		return;
	}
	while (count && flow->unsampled_insns + count >= period) {
		struct code code = code_at_ip(flow, start);

		count--;
		if (++flow->unsampled_insns == period)
			add_instruction(flow, start, offset);
		offset += instruction_length(&code, (struct location){ start.symbol,
								       start.offset + offset });
	}
	flow->unsampled_insns += count;
}

/* Moves past the first @insns instructions of the block, which take @size bytes. */
static void position__advance(struct position *at, const struct block *block, unsigned int insns,
			      uint32_t size)
{
	if (!at->code.size)
		at->code.start = block->start;
	at->code.size += size;
	at->code.insns += insns;
	at->ip += size;
	at->insns += insns;
	if (block->traits & STACK_TRAITS)
		at->traits = (at->traits & ~STACK_TRAITS) | (block->traits & STACK_TRAITS);
}

void position__fall_through(struct position *at, const struct block *block)
{
	position__advance(at, block, block->insns, block->size);
}

/* Completes a branch whose source is filled in, and moves to its target. True if that has code. */
static bool arrive(struct position *at, struct workspace *workspace, struct edge *edge, uint64_t to)
{
	const struct block *target = code_view__block(&workspace->view, to);

	edge->code = at->code;
	edge->branch.to = to;
	edge->branch.target = target->start;
	edge->branch.insns = at->insns;
	edge->branch.flags |= at->tx_flag;
	edge->branch.traits |= at->traits | target->entry_traits;
	*at = (struct position){ .ip = to, .tx_flag = at->tx_flag };
	return target->size;
}

/* Describes the block's branch in @edge. Returns whether it is ordinary enough to be an edge. */
static bool take_branch(struct position *at, struct workspace *workspace, const struct block *block,
			uint64_t to, uint16_t flags, struct edge *edge)
{
	unsigned int last = block->size - block->last_length;

	edge->branch = (struct branch){
		.from = at->ip + last,
		.source = { block->start.symbol, block->start.offset + last },
		.flags = flags,
		.traits = block->traits,
		.length = block->last_length,
	};
	position__fall_through(at, block);
	return arrive(at, workspace, edge, to) && !(flags & ~EDGE_FLAGS) &&
	       !(edge->branch.traits & (TRAIT_AFTER_GAP | TRAIT_AFTER_NO_CODE)) &&
	       is_kernel_address(edge->branch.from) == is_kernel_address(to);
}

uint32_t position__branch(struct position *at, struct workspace *workspace,
			  const struct block *block, uint64_t to)
{
	struct edge edge;

	if (!take_branch(at, workspace, block, to, block->flags, &edge))
		return 0;
	return edge_table__number(workspace->edges, &edge);
}

void flow__fall_through(struct flow *flow, const struct block *block)
{
	sample_instructions(flow, block->start, block->insns);
	position__fall_through(&flow->at, block);
}

static void add_branch_item(struct flow *flow, const struct edge *edge)
{
	struct trace_item item = { .kind = ITEM_BRANCH,
				   .branch = edge->branch,
				   .code = edge->code };

	item.branch.cycles = flow->cycles;
	flow->cycles = 0;
	add_item(flow, item);
}

uint32_t flow__branch(struct flow *flow, const struct block *block, uint64_t to, uint16_t flags)
{
	uint32_t number = 0;
	struct edge edge;

	sample_instructions(flow, block->start, block->insns);
	if (take_branch(&flow->at, flow->workspace, block, to, flags, &edge) &&
	    flow__uses_edges(flow))
		number = edge_table__number(flow->workspace->edges, &edge);
	if (number) {
		flow__add_tick(flow);
		flow->chunk->tokens[flow->chunk->token_count++] = number;
	} else {
		add_branch_item(flow, &edge);
	}
	return number;
}

void flow__implicit_branch(struct flow *flow, uint64_t from, uint64_t to, uint16_t flags)
{
	struct edge edge = {
		.branch = { .from = from, .source = flow__block(flow, from)->start, .flags = flags }
	};

	arrive(&flow->at, flow->workspace, &edge, to);
	add_branch_item(flow, &edge);
}

void flow__begin(struct flow *flow, uint64_t ip)
{
	flow__implicit_branch(flow, 0, ip, BRANCH | BRANCH_TRACE_BEGIN);
	flow->has_ip = true;
}

bool flow__advance_to(struct flow *flow, const struct block *block, uint64_t ip)
{
	struct location at = block->start;
	struct code code = code_at_ip(flow, at);
	uint64_t size = ip - flow->at.ip, end = at.offset + size;
	unsigned int count = 0;

	for (; at.offset < end && count < block->insns; count++)
		at.offset += instruction_length(&code, at);
	if (at.offset != end)
		return false;
	sample_instructions(flow, block->start, count);
	position__advance(&flow->at, block, count, size);
	return true;
}

void flow__fault(struct flow *flow, enum trace_fault fault, uint64_t ip)
{
	flow__event(flow, ITEM_FAULT, fault, ip)->code = flow->at.code;
	flow->at.code = (struct straight_code){ 0 };
	flow->at.traits |= fault == FAULT_NO_CODE ? TRAIT_AFTER_NO_CODE : TRAIT_AFTER_GAP;
	flow->has_ip = false;
}

void flow__drop_unused_tick(struct flow *flow)
{
	struct trace_chunk *chunk = flow->chunk;

	if (!chunk->token_count || chunk->tokens[chunk->token_count - 1] != TOKEN_TICK)
		return;
	chunk->token_count--;
	flow->cycles += chunk->ticks[--chunk->tick_count].cycles;
}
