// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/flow.h"

#include <assert.h>

void flow__init(struct flow *flow, const struct trace_config *config)
{
	flow->config = config;
	flow->decoder.time = config->clock.usable ? 0 : END_OF_TIME - 1;
}

void flow__set_tsc(struct flow *flow, uint64_t tsc)
{
	uint64_t time = tsc_clock__time(&flow->config->clock, tsc);

	if (time > flow->decoder.time && flow->decoder.time < END_OF_TIME - 1)
		flow->decoder.time = min(time, END_OF_TIME - 1);
}

static struct trace_item *add_item(struct flow *flow, enum trace_item_kind kind, uint64_t ip,
				   struct location at)
{
	struct trace_item *item = &flow->chunk->items[flow->chunk->count++];

	assert(flow->chunk->count <= flow->chunk->limit + TRACE_CHUNK_SLACK);
	*item = (struct trace_item){
		.kind = kind,
		.branch = { .from = ip,
			    .source = at,
			    .time = flow->decoder.time,
			    .flags = flow->tx_flag },
	};
	return item;
}

struct trace_item *flow__event(struct flow *flow, enum trace_item_kind kind, uint8_t code,
			       uint64_t ip)
{
	struct trace_item *item = add_item(flow, kind, ip, code_view__block(flow->view, ip)->start);

	item->code = code;
	return item;
}

static void add_instruction(struct flow *flow, struct location at, uint64_t into_block)
{
	at.offset += into_block;
	add_item(flow, ITEM_INSTRUCTION, flow->ip + into_block, at)->raw.payload =
		flow->unsampled_insns;
	flow->unsampled_insns = 0;
}

void flow__sample_instructions(struct flow *flow, struct location start, unsigned int count)
{
	uint64_t period = flow->config->insn_period, time = flow->decoder.time, offset = 0;
	struct code code;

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
		code = thread__code(flow->view->thread, flow->ip, start);
		count--;
		if (++flow->unsampled_insns == period)
			add_instruction(flow, start, offset);
		offset += instruction_length(&code, (struct location){ start.symbol,
								       start.offset + offset });
	}
	flow->unsampled_insns += count;
}

struct branch *flow__implicit_branch(struct flow *flow, uint64_t from, uint64_t to, uint16_t flags)
{
	struct trace_item *item = flow__event(flow, ITEM_BRANCH, 0, from);

	item->branch.flags |= flags;
	return flow__finish_branch(flow, item, to);
}

void flow__begin(struct flow *flow, uint64_t ip)
{
	flow__implicit_branch(flow, 0, ip, BRANCH | BRANCH_TRACE_BEGIN);
	flow->has_ip = true;
}

bool flow__advance_to(struct flow *flow, const struct block *block, uint64_t ip)
{
	struct location at = block->start;
	struct code code = thread__code(flow->view->thread, flow->ip, at);
	uint64_t end = at.offset + (ip - flow->ip);
	unsigned int count = 0;

	for (; at.offset < end && count < block->insns; count++)
		at.offset += instruction_length(&code, at);
	if (at.offset != end)
		return false;
	flow__count(flow, block, count);
	flow->ip = ip;
	return true;
}

void flow__fault(struct flow *flow, enum trace_fault fault, uint64_t ip)
{
	flow__event(flow, ITEM_FAULT, fault, ip);
	flow->traits |= fault == FAULT_NO_CODE ? TRAIT_AFTER_NO_CODE : TRAIT_AFTER_GAP;
	flow->has_ip = false;
}
