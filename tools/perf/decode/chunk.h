/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A chunk is a decoded part of a trace, in the order in which it happened. Most of
 * it is edges, which take one token each: see machine/edge.h. Everything else is an
 * item, which is spelt out.
 *
 *	tokens	TICK  17  4  4  4  ITEM  ITEM  TICK  9  17
 *	ticks	[0]                            [1]
 *	items	                   [0]   [1]
 */
#pragma once

#include "decode/x86/block.h"
#include "machine/edge.h"

/* Why a decoder lost track of the program. The numbers are perf's. */
enum trace_fault {
	FAULT_BAD_PACKET = 3,
	FAULT_NO_CODE = 5,
	FAULT_MISMATCH = 6,
	FAULT_OVERFLOW = 7,
	FAULT_LOST_DATA = 8,
	FAULT_ENDLESS_LOOP = 10,
};

/* The attr.config of each of perf's synthesized events. */
enum synth_config {
	SYNTH_PTWRITE,
	SYNTH_MWAIT,
	SYNTH_PWRE,
	SYNTH_EXSTOP,
	SYNTH_PWRX,
	SYNTH_CBR,
	SYNTH_PSB,
};

/* The raw data of a synthesized event. That of SYNTH_EXSTOP has no payload. */
struct synth_raw {
	uint32_t flags;
	uint64_t payload;
} __attribute__((packed));

enum trace_item_kind { ITEM_BRANCH, ITEM_INSTRUCTION, ITEM_TRANSACTION, ITEM_SYNTH, ITEM_FAULT };

struct trace_item {
	struct branch branch; /* for other kinds than ITEM_BRANCH: only from, source, time, flags */
	struct straight_code code; /* ITEM_BRANCH, ITEM_FAULT: what was executed just before */
	uint32_t index; /* of its token */
	uint8_t kind; /* enum trace_item_kind */
	uint8_t number; /* ITEM_SYNTH: enum synth_config. ITEM_FAULT: enum trace_fault */
	struct synth_raw raw; /* ITEM_SYNTH. ITEM_INSTRUCTION has its period in the payload */
};

/* A decoder checks for room once for each block, and one block can add this many of anything. */
#define CHUNK_SLACK (BLOCK_MAX_INSNS + 16)

/* All zeros is a chunk without memory. Each array has room for its limit plus CHUNK_SLACK. */
struct trace_chunk {
	uint32_t *tokens;
	struct tick *ticks;
	struct trace_item *items;
	uint32_t capacity; /* the highest token_limit that the arrays have room for */
	uint32_t token_count, tick_count, item_count;
	uint32_t token_limit, tick_limit, item_limit; /* it is full once any is reached */
};

/* Makes the chunk empty, with room for @token_limit tokens. 0 or -ENOMEM. */
int trace_chunk__reset(struct trace_chunk *chunk, uint32_t token_limit);
void trace_chunk__free(struct trace_chunk *chunk);
/* How full its fullest array is, from 0 to a little over 1. */
double trace_chunk__fill(const struct trace_chunk *chunk);

static inline void trace_chunk__empty(struct trace_chunk *chunk)
{
	chunk->token_count = chunk->tick_count = chunk->item_count = 0;
}

static inline bool trace_chunk__is_full(const struct trace_chunk *chunk)
{
	return chunk->token_count >= chunk->token_limit || chunk->tick_count >= chunk->tick_limit ||
	       chunk->item_count >= chunk->item_limit;
}
