// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * This loop sets the speed of recording. Each step takes the 1-byte entries up to the
 * next 8-byte one, at most STEP_OUTCOMES of them, and then that entry. How many there
 * are is as hard to predict as the program itself, so a step packs STEP_OUTCOMES bytes
 * whatever they are, and keeps only the packets that it needs.
 */
#include "record/software/packer.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define STEP_PACKETS 4
#define STEP_OUTCOMES (STEP_PACKETS * PT_SHORT_TNT_BITS)

/* No entry grows by more than a byte for each 8. */
#define BATCH_SIZE (TRACE_BUFFER_ROOM / 2)

/* The number of 1-byte entries at @at, up to STEP_OUTCOMES. The others have the top bit set. */
static inline unsigned int count_outcomes(const uint8_t *at)
{
#ifdef __SSE2__
	unsigned int low = _mm_movemask_epi8(_mm_loadu_si128((const __m128i *)at));
	unsigned int high = _mm_movemask_epi8(_mm_loadu_si128((const __m128i *)at + 1));

	return __builtin_ctz(low | high << 16 | 1U << STEP_OUTCOMES);
#else
	unsigned int count = 0;

	while (count < STEP_OUTCOMES && at[count] < LOG_TARGET)
		count++;
	return count;
#endif
}

/*
 * A short TNT packet is a 1, then the outcomes with the oldest first, then a 0. The
 * multiplication moves the low bit of byte N to bit 62 - N, for six bytes at once.
 */
static inline uint64_t full_tnt(const uint8_t *at)
{
	return (log_word(at) & 0x010101010101) * 0x4020100804020000 >> 56;
}

static inline uint8_t *put_outcomes(uint8_t *out, const uint8_t *at, unsigned int count)
{
	unsigned int whole = count / PT_SHORT_TNT_BITS, rest = count % PT_SHORT_TNT_BITS;
	uint64_t packets = 0x80808080 | full_tnt(at) | full_tnt(at + PT_SHORT_TNT_BITS) << 8 |
			   full_tnt(at + 2 * (size_t)PT_SHORT_TNT_BITS) << 16 |
			   full_tnt(at + 3 * (size_t)PT_SHORT_TNT_BITS) << 24;

	out = pt_put(out, packets, whole);
	*out = (uint8_t)(packets >> 8 * whole) >> (PT_SHORT_TNT_BITS - rest) & ~1U;
	return out + (rest != 0);
}

void packer__pack(struct pt_writer *pt, const struct tsc_clock *clock, struct log_bytes *bytes)
{
	const uint8_t *at = bytes->at, *end = bytes->end;
	const uint8_t *batch_end = at + min(end - at, BATCH_SIZE);
	uint64_t last_ip = pt->last_ip;
	uint8_t *out = pt->buffer->next;

	while (at < batch_end) {
		unsigned int count = count_outcomes(at);
		uint64_t word;

		if (unlikely(end - at < count + LOG_WORD_SIZE)) {
			count = min(count, end - at);
			out = put_outcomes(out, at, count);
			at += count;
			break;
		}
		out = put_outcomes(out, at, count);
		at += count;
		word = log_word(at);
		if ((uint8_t)word == LOG_TARGET) {
			out = pt_put_ip(out, PT_TIP, log_word__target(word), &last_ip);
			at += LOG_WORD_SIZE;
		} else if ((uint8_t)word == LOG_TIME) {
			trace_buffer__set_time(pt->buffer, tsc_clock__convert(clock, word >> 8));
			out = pt_put_time(out, pt->buffer->time);
			at += LOG_WORD_SIZE;
		} else if (unlikely((uint8_t)word > LOG_TIME)) {
			break;
		}
	}
	bytes->at = at;
	pt->last_ip = last_ip;
	pt->buffer->next = out;
}
