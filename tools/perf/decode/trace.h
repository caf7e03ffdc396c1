/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the BTS and PT decoders take and give. */
#pragma once

#include "decode/x86/code_cache.h"

#define END_OF_TIME UINT64_MAX

/* perf's numbers for a decoder's errors. */
enum trace_fault {
	FAULT_BAD_PACKET = 3,
	FAULT_NO_CODE = 5,
	FAULT_MISMATCH = 6,
	FAULT_OVERFLOW = 7,
	FAULT_LOST_DATA = 8,
	FAULT_ENDLESS_LOOP = 10,
};

/* The configs of perf's synthesized events. */
enum synth_config {
	SYNTH_PTWRITE,
	SYNTH_MWAIT,
	SYNTH_PWRE,
	SYNTH_EXSTOP,
	SYNTH_PWRX,
	SYNTH_CBR,
	SYNTH_PSB,
};

/* The raw data of each has this shape; exstop's ends after the flags. */
struct synth_raw {
	uint32_t flags;
	uint64_t payload;
} __attribute__((packed));

enum trace_item_kind { ITEM_BRANCH, ITEM_INSTRUCTION, ITEM_TRANSACTION, ITEM_SYNTH, ITEM_FAULT };

/* Every kind has a time, and its place in the branch's source. */
struct trace_item {
	struct branch branch;
	uint8_t kind;
	uint8_t code; /* a synth config, or a fault */
	struct synth_raw raw; /* an instruction's period is in the payload */
};

/* A decoder stops once it has reached @limit, but needs this much room after it. */
#define TRACE_CHUNK_SLACK (BLOCK_MAX_INSNS + 16)

struct trace_chunk {
	struct trace_item *items;
	size_t count, limit;
};

/* Part of one buffer of the trace. */
struct trace_piece {
	size_t size; /* 0 at the end of the trace */
	uint64_t offset; /* of its first byte, in the trace */
	uint64_t reference; /* the buffer's */
	bool starts_buffer, after_gap;
};

struct trace_source {
	int (*read)(struct trace_source *source, uint8_t *bytes, size_t room,
		    struct trace_piece *piece);
};

/* Turns the TSC into perf's nanoseconds. */
struct tsc_clock {
	uint64_t shift, multiplier, zero;
	bool usable;
};

static inline uint64_t tsc_clock__time(const struct tsc_clock *clock, uint64_t tsc)
{
	return clock->zero + (uint64_t)((__uint128_t)tsc * clock->multiplier >> clock->shift);
}

struct trace_config {
	struct tsc_clock clock;
	uint64_t insn_period, time_period; /* of instruction samples; 0 for none */

	/* Intel PT only. */
	bool has_branches;
	uint32_t mtc_shift, tsc_ctc_numerator, tsc_ctc_denominator, max_nonturbo_ratio;
};

/*
 * Times never go back. Without a usable clock all is at END_OF_TIME - 1; in BTS,
 * a whole buffer is at the time when it was saved.
 */
struct trace_decoder {
	/* Appends the items that come before @horizon, until the chunk is full. */
	int (*decode)(struct trace_decoder *decoder, struct code_view *view, uint64_t horizon,
		      struct trace_chunk *chunk);
	uint64_t time; /* no later item is before this; END_OF_TIME once there is none */
	/* BTS: stop, and clear this, where the flow starts in a program that is not mapped yet. */
	bool stop_at_exec;
};

/* Each borrows its arguments, and is released by free(). NULL when out of memory. */
struct trace_decoder *bts_decoder__new(struct trace_source *source,
				       const struct trace_config *config);
struct trace_decoder *pt_decoder__new(struct trace_source *source,
				      const struct trace_config *config);
