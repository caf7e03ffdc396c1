// SPDX-License-Identifier: GPL-2.0-or-later
/* Branch Trace Store records: see abi/bts.h. */
#include "abi/bts.h"
#include "record/software/encoder.h"

static void put(struct encoder *encoder, uint64_t from, uint64_t to, uint64_t flags)
{
	*(struct bts_record *)encoder->next = (struct bts_record){ from, to, flags };
	encoder->next += sizeof(struct bts_record);
}

static size_t bts__follow(struct encoder *encoder, const unsigned long long *runs, size_t count)
{
	struct bts_record *first = (struct bts_record *)encoder->next, *record = first;
	uint64_t run = encoder->run, instructions = 0;
	size_t done;

	for (done = 0; done < count; done++) {
		uint64_t next = runs[done], to = run__start(next);

		if (run__kind(next) == RUN_MESSAGE || run__kind(run) == RUN_SYSCALL)
			break;
		*record = (struct bts_record){ run__last(run), to, 0 };
		record += run__branches(run, to);
		instructions += run__completed(run, to);
		run = next;
	}
	encoder->run = run;
	encoder->instructions += instructions;
	encoder->branches += record - first;
	encoder->next = (uint8_t *)record;
	return done;
}

static void bts__branch(struct encoder *encoder, uint64_t to)
{
	if (run__branches(encoder->run, to))
		put(encoder, run__last(encoder->run), to, 0);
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
