/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An encoder's state, and the two formats in which it can write. */
#pragma once

#include "abi/valgrind.h"
#include "record/software/output.h"

#define PT_RETURN_STACK 64

enum encoder_state {
	ENCODER_OUTSIDE, /* in the kernel, or not yet started */
	ENCODER_INTERRUPTED, /* the same, after a signal at @ip */
	ENCODER_AT, /* about to run @ip */
	ENCODER_IN_SPAN, /* somewhere in @span, which starts at @ip */
	ENCODER_LEAVING, /* the same, and it is known to lead to @target */
};

struct encoder {
	struct output *output;
	const struct encoder_format *format;
	uint32_t queue;
	int32_t tid;

	enum encoder_state state;
	uint64_t ip, span, target, time;
	uint64_t instructions, branches; /* taken ones */
	bool settled; /* nothing has happened since vg_encoder__settle() */

	uint8_t *buffer, *next;
	uint64_t offset; /* of the buffer in the thread's stream */
	uint64_t opened_at, branches_before; /* when its first byte was written */

	struct {
		uint64_t outcomes; /* of conditional branches, after a leading 1 */
		uint64_t last_ip;
		const uint8_t *last_sync;
		uint64_t returns[PT_RETURN_STACK]; /* a ring, indexed by the depth */
		unsigned int depth, known_returns;
		/* The direct calls in a row that left the stream and the outcomes as they were. */
		unsigned int silent_calls;
		const uint8_t *silent_at;
		uint64_t silent_outcomes;
		uint64_t runaway_return; /* of a call that recurses with no condition */
	} pt;
};

/* The most spans that a format gets at once, and the most bytes that it may write for them. */
#define ENCODER_BATCH 512
#define ENCODER_BATCH_BYTES (ENCODER_BATCH * 160) /* four PSB+ for one call */

struct encoder_format {
	/* Follows @spans from encoder->span on, up to a message or a system call. Returns how many. */
	size_t (*follow)(struct encoder *encoder, const unsigned long long *spans, size_t count);
	/* The branch that ends encoder->span, whether it is taken or not. */
	void (*branch)(struct encoder *encoder, uint64_t to);
	void (*enter)(struct encoder *encoder, uint64_t ip);
	void (*syscall)(struct encoder *encoder, uint64_t ip);
	void (*interrupt)(struct encoder *encoder, uint64_t ip);
	/* Makes the last bytes of a buffer whole. */
	void (*close)(struct encoder *encoder);

	/* A format without these has time only from buffer to buffer. */
	void (*time)(struct encoder *encoder);
	/* Writes all that a decoder needs to start here. */
	void (*sync)(struct encoder *encoder);
	void (*ptwrite)(struct encoder *encoder, uint64_t ip, uint64_t value, int size);
};

extern const struct encoder_format bts_format, pt_format;

/* These are arithmetic, not logic, because the outcomes are as hard to predict as the program's. */

static inline bool span__branches(uint64_t span, uint64_t to)
{
	unsigned int kind = span__kind(span);

	return (kind != SPAN_STRAIGHT) & ((kind >= SPAN_CALL) | (to != span__last(span) + kind));
}

static inline unsigned int span__completed(uint64_t span, uint64_t to)
{
	return span__count(span) -
	       ((int)(span__kind(span) == SPAN_STRAIGHT) & (to == span__last(span)));
}
