// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * This loop sets the speed of recording. Each step makes one short TNT packet of the next
 * 1-byte entries, and if they are fewer than six, takes the 8-byte entry that follows.
 */
#include "record/software/packer.h"

/* In a little-endian word, one bit of each of the first six bytes. */
#define OUTCOME_BITS 0x010101010101ULL
#define TAG_BITS (OUTCOME_BITS * LOG_TARGET)

/* No entry grows by more than a byte for each 8. */
#define BATCH_SIZE (TRACE_BUFFER_ROOM / 2)
/* The log comes from another core's cache. */
#define PREFETCH_DISTANCE 1024

/*
 * A short TNT packet is a 1, then the outcomes with the oldest first, then a 0. The
 * multiplication moves the low bit of byte N to bit 62 - N, for six bytes at once.
 */
static inline uint8_t full_tnt(uint64_t entries)
{
	return 0x80 | (entries & OUTCOME_BITS) * 0x4020100804020000 >> 56;
}

/*
 * Writes the outcomes before the first tag, and returns how many there are. Counting them by
 * arithmetic would make each step wait for the one before. Programs repeat themselves, so a
 * branch for each count is well predicted, and a third quicker.
 */
static inline size_t put_last_outcomes(uint8_t **out, uint64_t entries)
{
	if (entries & LOG_TARGET)
		return 0;
#pragma GCC unroll 5
	for (size_t count = 1; count < PT_SHORT_TNT_BITS; count++) {
		if (entries & (uint64_t)LOG_TARGET << 8 * count) {
			*(*out)++ = full_tnt(entries) >> (PT_SHORT_TNT_BITS - count) & ~1U;
			return count;
		}
	}
	return 0;
}

void packer__pack(struct pt_writer *pt, const struct calibration *clock, struct log_bytes *bytes)
{
	const uint8_t *at = bytes->at, *end = bytes->end;
	const uint8_t *batch_end = at + min(end - at, BATCH_SIZE);
	uint64_t last_ip = pt->last_ip;
	uint8_t *out = pt->buffer->next;

	while (at < batch_end) {
		uint64_t entries = log_word(at), word;

		__builtin_prefetch(at + PREFETCH_DISTANCE);
		/* What lies past the end counts as an 8-byte entry, which is then left. */
		if (unlikely(end - at < PT_SHORT_TNT_BITS))
			entries |= (uint64_t)LOG_TARGET << 8 * (end - at);
		if (!(entries & TAG_BITS)) {
			*out++ = full_tnt(entries);
			at += PT_SHORT_TNT_BITS;
			continue;
		}
		at += put_last_outcomes(&out, entries);
		if (unlikely(end - at < LOG_WORD_SIZE))
			break;
		word = log_word(at);
		if (likely((uint8_t)word == LOG_TARGET)) {
			out = pt_put_ip(out, PT_TIP, log_word__target(word), &last_ip);
		} else if ((uint8_t)word == LOG_TIME) {
			trace_buffer__set_time(pt->buffer, calibration__convert(clock, word >> 8));
			out = pt_put_time(out, pt->buffer->time);
		} else {
			break;
		}
		at += LOG_WORD_SIZE;
	}
	bytes->at = at;
	pt->last_ip = last_ip;
	pt->buffer->next = out;
}
