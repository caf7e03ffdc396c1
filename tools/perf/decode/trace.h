/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The interface of the BTS and PT decoders.
 *
 *	trace_source --pieces--> trace_decoder --items--> trace_chunk
 *
 * A buffer is one AUX record of the recording, and a piece is as much of it as
 * one read returns. An item is one decoded thing: a taken branch, an event or a
 * fault. A chunk is an array of items in the order in which they happened. The
 * horizon is the time at which a decoder must pause, because a record that
 * changes the maps may take effect then.
 */
#pragma once

#include "decode/x86/code_cache.h"

#define END_OF_TIME UINT64_MAX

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
	uint8_t kind; /* enum trace_item_kind */
	uint8_t code; /* ITEM_SYNTH: enum synth_config. ITEM_FAULT: enum trace_fault */
	struct synth_raw raw; /* ITEM_SYNTH. ITEM_INSTRUCTION has its period in the payload */
};

/* A decoder checks the limit once for each block, and one block can add this many items. */
#define TRACE_CHUNK_SLACK (BLOCK_MAX_INSNS + 16)

struct trace_chunk {
	struct trace_item *items; /* room for limit + TRACE_CHUNK_SLACK */
	size_t count;
	size_t limit; /* the chunk is full once count reaches this */
};

struct trace_piece {
	size_t size; /* 0 at the end of the trace */
	uint64_t offset; /* of its first byte, in the trace */
	uint64_t reference; /* the TSC when perf saved the buffer */
	bool starts_buffer;
	bool after_gap; /* trace is missing before it; only with starts_buffer */
};

struct trace_source {
	/* Copies the next piece, of at most @room bytes. */
	int (*read)(struct trace_source *source, uint8_t *bytes, size_t room,
		    struct trace_piece *piece);
};

/* Turns the TSC into perf's nanoseconds. */
struct tsc_clock {
	uint64_t shift, multiplier, zero;
	bool usable; /* the recording has timestamps to merge the trace with */
};

static inline uint64_t tsc_clock__time(const struct tsc_clock *clock, uint64_t tsc)
{
	return clock->zero + (uint64_t)((__uint128_t)tsc * clock->multiplier >> clock->shift);
}

struct trace_config {
	struct tsc_clock clock;
	/* Instructions or nanoseconds between instruction samples. At most one is not 0. */
	uint64_t insn_period, time_period;

	/* Intel PT only. */
	bool has_branches; /* false with branch=0 */
	uint32_t mtc_shift; /* an MTC packet holds the crystal clock's bits from this one up */
	uint32_t tsc_ctc_numerator, tsc_ctc_denominator; /* TSC ticks per crystal tick; or 0 */
	uint32_t max_nonturbo_ratio; /* TSC ticks per bus cycle; 0 if unknown */
};

/*
 * The times of a decoder's items never decrease. Without a usable clock, every item
 * has the time END_OF_TIME - 1. BTS has no times of its own, so its items have the
 * time at which their buffer was saved.
 */
struct trace_decoder {
	/* Appends the items that come before @horizon, until the chunk is full. */
	int (*decode)(struct trace_decoder *decoder, struct code_view *view, uint64_t horizon,
		      struct trace_chunk *chunk);
	uint64_t time; /* the earliest that the next item can be; END_OF_TIME after the last */
	/* BTS only: asks the decoder to pause before the first branch after an exec, and clear this. */
	bool stop_at_exec;
};

/* Each borrows its arguments, and is released by free(). NULL when out of memory. */
struct trace_decoder *bts_decoder__new(struct trace_source *source,
				       const struct trace_config *config);
struct trace_decoder *pt_decoder__new(struct trace_source *source,
				      const struct trace_config *config);
