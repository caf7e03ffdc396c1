// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Intel PT packets, as a CPU writes them when it traces user space only: see
 * the Intel SDM, volume 3, "Intel Processor Trace". A return to the latest call
 * since the last sync is compressed to one taken bit. The time stamp counter
 * counts nanoseconds.
 */
#include <string.h>

#include "record/valgrind/encoder_format.h"

/* The first bytes of packets, as little-endian numbers. */
enum pt_opcode {
	PT_PAD = 0x00,
	PT_TIP_PGD = 0x01,
	PT_TIP = 0x0d,
	PT_TIP_PGE = 0x11,
	PT_TSC = 0x19,
	PT_FUP = 0x1d,
	PT_MODE_64_BIT = 0x0199,
	PT_PSB_END = 0x2302,
	PT_PTW_32_WITH_FUP = 0x9202,
	PT_LONG_TNT = 0xa302,
	PT_PTW_64_WITH_FUP = 0xb202,
};

#define PT_HALF_PSB 0x8202820282028202ULL
#define SHORT_TNT_BITS 6
#define LONG_TNT_BITS 47
#define NO_OUTCOMES 1

/* How much of an address a packet holds: the top three bits of its first byte. */
enum pt_ip_form { IP_LOW_16 = 1 << 5, IP_LOW_32 = 2 << 5, IP_SIGNED_48 = 3 << 5, IP_FULL = 6 << 5 };

static inline void put(struct encoder *encoder, uint64_t bytes, size_t size)
{
	memcpy(encoder->next, &bytes, sizeof(bytes));
	encoder->next += size;
}

static void put_outcomes(struct encoder *encoder)
{
	uint64_t outcomes = encoder->pt.outcomes;
	int left = 63 - __builtin_clzll(outcomes | NO_OUTCOMES);

	encoder->pt.outcomes = NO_OUTCOMES;
	if (!encoder->output->event->branches)
		return;
	if (left == LONG_TNT_BITS) {
		put(encoder, outcomes << 16 | PT_LONG_TNT, 8);
		return;
	}
	while (left) {
		int count = min(left, SHORT_TNT_BITS);
		uint64_t stop = 1ULL << count;

		left -= count;
		put(encoder, (stop | (outcomes >> left & (stop - 1))) << 1, 1);
	}
}

static void put_ip(struct encoder *encoder, enum pt_opcode opcode, uint64_t ip)
{
	uint64_t changed = ip ^ encoder->pt.last_ip;

	put_outcomes(encoder);
	encoder->pt.last_ip = ip;
	if (!(changed >> 16)) {
		put(encoder, ip << 8 | IP_LOW_16 | opcode, 3);
	} else if (!(changed >> 32)) {
		put(encoder, ip << 8 | IP_LOW_32 | opcode, 5);
	} else if (!(ip >> 47)) {
		put(encoder, ip << 8 | IP_SIGNED_48 | opcode, 7);
	} else {
		put(encoder, IP_FULL | opcode, 1);
		put(encoder, ip, 8);
	}
}

/* With branch=0, the trace holds only time and PTWRITE. */
static void put_flow_ip(struct encoder *encoder, enum pt_opcode opcode, uint64_t ip)
{
	if (encoder->output->event->branches)
		put_ip(encoder, opcode, ip);
}

static bool is_silent(const struct encoder *encoder)
{
	return encoder->pt.silent_at == encoder->next &&
	       encoder->pt.silent_outcomes == encoder->pt.outcomes;
}

static void begin_silence(struct encoder *encoder)
{
	encoder->pt.silent_at = encoder->next;
	encoder->pt.silent_outcomes = encoder->pt.outcomes;
}

static void pt__time(struct encoder *encoder)
{
	bool silent = is_silent(encoder);

	put_outcomes(encoder);
	put(encoder, encoder->time << 8 | PT_TSC, 8);
	/* The time says nothing of how far the thread has come. */
	if (silent)
		begin_silence(encoder);
}

static void put_sync(struct encoder *encoder, uint64_t ip)
{
	put_outcomes(encoder);
	encoder->pt.last_sync = encoder->next;
	encoder->pt.last_ip = 0;
	encoder->pt.silent_at = NULL;
	encoder->pt.known_returns = 0;
	put(encoder, PT_HALF_PSB, 8);
	put(encoder, PT_HALF_PSB, 8);
	pt__time(encoder);
	put(encoder, PT_MODE_64_BIT, 2);
	if (encoder->state >= ENCODER_AT)
		put_flow_ip(encoder, PT_FUP, ip);
	put(encoder, PT_PSB_END, 2);
}

static void push_return(struct encoder *encoder, uint64_t address)
{
	encoder->pt.returns[encoder->pt.depth++ % PT_RETURN_STACK] = address;
	encoder->pt.known_returns += encoder->pt.known_returns < PT_RETURN_STACK;
}

static void put_return(struct encoder *encoder, uint64_t to)
{
	if (encoder->pt.known_returns &&
	    encoder->pt.returns[--encoder->pt.depth % PT_RETURN_STACK] == to) {
		encoder->pt.known_returns--;
		encoder->pt.outcomes = encoder->pt.outcomes << 1 | 1;
		return;
	}
	/* Decoders disagree on whether this pops their stack, so rely on none of it. */
	encoder->pt.known_returns = 0;
	put_flow_ip(encoder, PT_TIP, to);
}

/* Whether this call was made before, with nothing written since. */
static bool repeats_silently(struct encoder *encoder, uint64_t after)
{
	if (!is_silent(encoder)) {
		begin_silence(encoder);
		encoder->pt.silent_calls = 0;
	}
	for (unsigned int back = min(encoder->pt.silent_calls, encoder->pt.known_returns); back;
	     back--)
		if (encoder->pt.returns[(encoder->pt.depth - back) % PT_RETURN_STACK] == after)
			return true;
	encoder->pt.silent_calls++;
	return false;
}

/*
 * Recursion with no condition leaves no packet, and a decoder would take the
 * stack overflow for a fault in the first call. So a sync on each side of the
 * call marks every round. The first round is noticed late, so it gets two pairs.
 */
static void put_direct_call(struct encoder *encoder, uint64_t to, uint64_t after)
{
	int rounds = after == encoder->pt.runaway_return ? 1 : 2 * repeats_silently(encoder, after);

	if (likely(!rounds) || !encoder->output->event->branches) {
		push_return(encoder, after);
		return;
	}
	encoder->pt.runaway_return = after;
	while (rounds--) {
		put_sync(encoder, span__last(encoder->span));
		put_sync(encoder, to);
	}
}

static inline void pt__branch(struct encoder *encoder, uint64_t to)
{
	unsigned int kind = span__kind(encoder->span);
	uint64_t after = span__last(encoder->span) + (kind & SPAN_SIZE_MASK);

	if (kind < SPAN_CALL) {
		encoder->pt.outcomes = encoder->pt.outcomes << 1 | (to != after);
	} else if (kind < SPAN_INDIRECT_CALL) {
		/* A call of the next instruction only reads the ip, and the CPU ignores it. */
		if (to != after)
			put_direct_call(encoder, to, after);
	} else if (kind < SPAN_STRAIGHT) {
		push_return(encoder, after);
		put_flow_ip(encoder, PT_TIP, to);
	} else if (kind == SPAN_RETURN) {
		put_return(encoder, to);
	} else if (kind == SPAN_INDIRECT_JUMP) {
		put_flow_ip(encoder, PT_TIP, to);
	}
	if (encoder->pt.outcomes >> LONG_TNT_BITS)
		put_outcomes(encoder);
}

/* Most spans end in a conditional branch. This takes them while they fit in one packet. */
static size_t follow_conditionals(struct encoder *encoder, const unsigned long long *spans,
				  size_t count)
{
	uint64_t span = encoder->span, outcomes = encoder->pt.outcomes, instructions = 0, taken = 0;
	size_t room = __builtin_clzll(outcomes) - (63 - LONG_TNT_BITS), done = 0;

	for (count = min(count, room); done < count; done++) {
		uint64_t next = spans[done];
		bool jumped = span__start(next) != span__last(span) + span__kind(span);

		if (span__kind(span) >= SPAN_CALL || span__kind(next) == SPAN_MESSAGE)
			break;
		outcomes += outcomes + jumped;
		taken += jumped;
		instructions += span__count(span);
		span = next;
	}
	encoder->span = span;
	encoder->instructions += instructions;
	encoder->branches += taken;
	encoder->pt.outcomes = outcomes;
	if (outcomes >> LONG_TNT_BITS)
		put_outcomes(encoder);
	return done;
}

static size_t pt__follow(struct encoder *encoder, const unsigned long long *spans, size_t count)
{
	const uint8_t *sync = encoder->pt.last_sync; /* a batch has no room for many */
	size_t done = 0;

	while (done < count && span__kind(spans[done]) != SPAN_MESSAGE &&
	       span__kind(encoder->span) != SPAN_SYSCALL && encoder->pt.last_sync == sync) {
		uint64_t to = span__start(spans[done]);

		if (span__kind(encoder->span) < SPAN_CALL) {
			done += follow_conditionals(encoder, spans + done, count - done);
			continue;
		}
		encoder->instructions += span__completed(encoder->span, to);
		encoder->branches += span__branches(encoder->span, to);
		pt__branch(encoder, to);
		encoder->span = spans[done++];
	}
	return done;
}

static void pt__enter(struct encoder *encoder, uint64_t ip)
{
	put_flow_ip(encoder, PT_TIP_PGE, ip);
}

static void pt__syscall(struct encoder *encoder, uint64_t ip __attribute__((unused)))
{
	put_outcomes(encoder);
	if (encoder->output->event->branches)
		put(encoder, PT_TIP_PGD, 1);
}

static void pt__interrupt(struct encoder *encoder, uint64_t ip)
{
	put_flow_ip(encoder, PT_FUP, ip);
	pt__syscall(encoder, ip);
}

static void pt__sync(struct encoder *encoder)
{
	put_sync(encoder, encoder->ip);
}

static void pt__ptwrite(struct encoder *encoder, uint64_t ip, uint64_t value, int size)
{
	put_outcomes(encoder);
	put(encoder, size == 8 ? PT_PTW_64_WITH_FUP : PT_PTW_32_WITH_FUP, 2);
	put(encoder, value, size == 8 ? 8 : 4);
	put_ip(encoder, PT_FUP, ip);
}

static void pt__close(struct encoder *encoder)
{
	put_outcomes(encoder);
	put(encoder, PT_PAD, (encoder->buffer - encoder->next) & 7);
}

const struct encoder_format pt_format = {
	.follow = pt__follow,
	.branch = pt__branch,
	.enter = pt__enter,
	.syscall = pt__syscall,
	.interrupt = pt__interrupt,
	.close = pt__close,
	.time = pt__time,
	.sync = pt__sync,
	.ptwrite = pt__ptwrite,
};
