// SPDX-License-Identifier: GPL-2.0-or-later
/* Branch Trace Store records: see abi/bts.h. */
#include "abi/bts.h"
#include "record/valgrind/encoder_format.h"

static void put(struct encoder *encoder, uint64_t from, uint64_t to, uint64_t flags)
{
	*(struct bts_record *)encoder->next = (struct bts_record){ from, to, flags };
	encoder->next += sizeof(struct bts_record);
}

static size_t bts__follow(struct encoder *encoder, const unsigned long long *spans, size_t count)
{
	struct bts_record *first = (struct bts_record *)encoder->next, *record = first;
	uint64_t span = encoder->span, instructions = 0;
	size_t done;

	for (done = 0; done < count; done++) {
		uint64_t next = spans[done], to = span__start(next);

		if (span__kind(next) == SPAN_MESSAGE || span__kind(span) == SPAN_SYSCALL)
			break;
		*record = (struct bts_record){ span__last(span), to, 0 };
		record += span__branches(span, to);
		instructions += span__completed(span, to);
		span = next;
	}
	encoder->span = span;
	encoder->instructions += instructions;
	encoder->branches += record - first;
	encoder->next = (uint8_t *)record;
	return done;
}

static void bts__branch(struct encoder *encoder, uint64_t to)
{
	if (span__branches(encoder->span, to))
		put(encoder, span__last(encoder->span), to, 0);
}

static void bts__enter(struct encoder *encoder, uint64_t ip)
{
	put(encoder, 0, ip, 0);
}

static void bts__syscall(struct encoder *encoder, uint64_t ip)
{
	put(encoder, ip, 0, 0);
}

static void bts__interrupt(struct encoder *encoder, uint64_t ip)
{
	put(encoder, ip, 0, BTS_INTERRUPTED);
}

/* Stock perf drops the last record of a buffer. */
static void bts__close(struct encoder *encoder)
{
	put(encoder, 0, 0, 0);
}

const struct encoder_format bts_format = {
	.follow = bts__follow,
	.branch = bts__branch,
	.enter = bts__enter,
	.syscall = bts__syscall,
	.interrupt = bts__interrupt,
	.close = bts__close,
};
