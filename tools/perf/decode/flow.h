/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The flow is the path of a thread through its code. This part, which the BTS and
 * PT decoders share, tracks the position, counts instructions and fills the chunk.
 * The decoders tell it which way each branch went.
 */
#pragma once

#include "decode/trace.h"

struct flow {
	struct trace_decoder decoder; /* first, so that free() releases a decoder */
	const struct trace_config *config;

	/* Valid during decode() only. */
	struct workspace *workspace;
	struct trace_chunk *chunk;
	uint64_t horizon;

	struct position at; /* its ip is valid if has_ip */
	bool has_ip; /* false while tracing is off, and after a fault */
	uint32_t cycles; /* gathered since the last branch, for the next one */

	uint64_t unsampled_insns; /* executed since the last instruction sample */
	uint64_t next_sample_time; /* valid if the config has a time_period */
};

void flow__init(struct flow *flow, const struct trace_config *config);
/* Its share of trace_decoder.save_state(). */
void flow__save_state(const struct flow *flow, struct decoder_state *state);

/* The block that starts at @ip. The pointer is valid until the next call of a flow function. */
static inline const struct block *flow__block(const struct flow *flow, uint64_t ip)
{
	return code_view__block(&flow->workspace->view, ip);
}

/* Instruction samples must lie between the branches, which are then all items. */
static inline bool flow__uses_edges(const struct flow *flow)
{
	return !flow->config->insn_period && !flow->config->time_period;
}

/* Whether the decoder may go on. */
static inline bool flow__has_room(const struct flow *flow)
{
	return !trace_chunk__is_full(flow->chunk) && flow->decoder.time < flow->horizon;
}

/* Ignores a time in the past, and stays below END_OF_TIME, which marks the end of the trace. */
static inline void flow__set_tsc(struct flow *flow, uint64_t tsc)
{
	uint64_t time = tsc_clock__time(&flow->config->clock, tsc);

	if (time > flow->decoder.time && flow->decoder.time < END_OF_TIME - 1)
		flow->decoder.time = min(time, END_OF_TIME - 1);
}

/* Moves @at past the block that starts there, without a branch. Nothing is written. */
void position__fall_through(struct position *at, const struct block *block);
/*
 * The same, but the block's branch goes to @to. Returns the number of that edge, or 0 if
 * the branch is not an edge.
 */
uint32_t position__branch(struct position *at, struct workspace *workspace,
			  const struct block *block, uint64_t to);

/* The following functions start at the flow's ip, where @block lies, and add to the chunk. */

void flow__fall_through(struct flow *flow, const struct block *block);
/* Takes the block's branch, with these @flags. Returns its edge, or 0 if it became an item. */
uint32_t flow__branch(struct flow *flow, const struct block *block, uint64_t to, uint16_t flags);
/* Counts the block up to @ip, which is inside it. False if no instruction starts there. */
bool flow__advance_to(struct flow *flow, const struct block *block, uint64_t ip);

/* A branch that no instruction made: an interrupt, an abort, or the start or end of tracing. */
void flow__implicit_branch(struct flow *flow, uint64_t from, uint64_t to, uint16_t flags);
/* Tracing starts at @ip. */
void flow__begin(struct flow *flow, uint64_t ip);
/* Adds an item at @ip, with the current time. */
struct trace_item *flow__event(struct flow *flow, enum trace_item_kind kind, uint8_t number,
			       uint64_t ip);
/* Reports a fault, and forgets the ip. */
void flow__fault(struct flow *flow, enum trace_fault fault, uint64_t ip);

/* Due before edges are added to the chunk, and again if the time or the cycles have changed. */
static inline void flow__add_tick(struct flow *flow)
{
	struct trace_chunk *chunk = flow->chunk;
	struct tick *tick = chunk->ticks + chunk->tick_count;

	if (chunk->tick_count && tick[-1].index + 1 == chunk->token_count) {
		tick[-1].time = flow->decoder.time;
		tick[-1].cycles += flow->cycles;
	} else if (!chunk->tick_count || tick[-1].time != flow->decoder.time || flow->cycles) {
		*tick = (struct tick){ flow->decoder.time, flow->cycles, chunk->token_count };
		chunk->tokens[chunk->token_count++] = TOKEN_TICK;
		chunk->tick_count++;
	}
	flow->cycles = 0;
}

/* Takes back the last tick if no edge has followed it. */
void flow__drop_unused_tick(struct flow *flow);
