/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The interface of the BTS and PT decoders.
 *
 *	trace_source --pieces--> trace_decoder --edges and items--> trace_chunk
 *
 * A buffer is one AUX record of the recording, and a piece is as much of it as
 * one read returns. The horizon is the time at which a decoder must pause, because
 * a record that changes the maps may take effect then.
 */
#pragma once

#include "decode/chunk.h"
#include "decode/pt/pt_filter.h"
#include "decode/workspace.h"

#define END_OF_TIME UINT64_MAX

struct trace_piece {
	size_t size; /* 0 at the end of the trace */
	uint64_t offset; /* of its first byte, in the trace */
	uint64_t bytes_before; /* the total size of the source's earlier pieces */
	uint64_t reference; /* the TSC when perf saved the buffer */
	bool starts_buffer;
	bool after_gap; /* trace is missing before it; only with starts_buffer */
};

struct trace_source {
	/* Copies the next piece, of at most @room bytes. With @bytes NULL, it is skipped. */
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
	bool syncs_for_code; /* a PSB comes before a thread runs code that has changed */
	struct pt_filters filters;
	uint32_t mtc_shift; /* an MTC packet holds the crystal clock's bits from this one up */
	uint32_t tsc_ctc_numerator, tsc_ctc_denominator; /* TSC ticks per crystal tick; or 0 */
	uint32_t max_nonturbo_ratio; /* TSC ticks per bus cycle; 0 if unknown */
};

/* The time of a decoder that has read nothing yet. */
static inline uint64_t trace_config__start_time(const struct trace_config *config)
{
	return config->clock.usable ? 0 : END_OF_TIME - 1;
}

/* All that a decoder's further output depends on, in a form that can be compared. */
struct decoder_state {
	size_t count;
	uint64_t words[320];
};

void decoder_state__add(struct decoder_state *state, const uint64_t *words, size_t count);
bool decoder_state__equals(const struct decoder_state *a, const struct decoder_state *b);

#define DECODER_STATE__ADD(state, ...)                               \
	decoder_state__add(state, (const uint64_t[]){ __VA_ARGS__ }, \
			   ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ })))

/*
 * The times in a decoder's output never decrease. Without a usable clock, everything
 * has the time END_OF_TIME - 1. BTS has no times of its own, so its branches have the
 * time at which their buffer was saved.
 */
struct trace_decoder {
	/* Appends what comes before @horizon and stop_at, until the chunk is full. */
	int (*decode)(struct trace_decoder *decoder, struct workspace *workspace, uint64_t horizon,
		      struct trace_chunk *chunk);
	/*
	 * A new decoder for the same trace, which has read @source up to the first place where
	 * it can start. NULL if there is no such place, or no memory.
	 */
	struct trace_decoder *(*split)(const struct trace_decoder *decoder,
				       struct trace_source *source);
	/* Two decoders of a trace that have the same state will give the same output. */
	void (*save_state)(const struct trace_decoder *decoder, struct decoder_state *state);

	uint64_t time; /* the earliest that its next output can be; END_OF_TIME after the last */
	uint64_t consumed; /* the bytes of the source that lie behind it */
	uint64_t stop_at; /* it reads no packet or record once this many are consumed */
	bool stopped; /* the last decode() ended because of stop_at */
	/* BTS only: pause before the first branch after an exec. The decoder then clears this. */
	bool stop_at_exec;
};

/* Each borrows its arguments, and is released by free(). NULL when out of memory. */
struct trace_decoder *bts_decoder__new(struct trace_source *source,
				       const struct trace_config *config);
struct trace_decoder *pt_decoder__new(struct trace_source *source,
				      const struct trace_config *config);
