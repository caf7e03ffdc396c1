/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns the CPU's time stamp counter into CLOCK_MONOTONIC's nanoseconds.
 *
 * The counter's rate is measured while the program runs. The conversion is a chain of
 * straight segments, and a better rate only ever starts a new one. So it is continuous,
 * and a reading gives the same time whenever, and for whichever thread, it is converted.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/clock.h"

#define TSC_SEGMENTS_MAX 64
#define TSC_RATE_SHIFT 32

struct tsc_segment {
	uint64_t tsc, nanoseconds; /* where it starts */
	int64_t rate; /* nanoseconds for each tick, shifted left by TSC_RATE_SHIFT */
};

struct calibration {
	struct tsc_segment segments[TSC_SEGMENTS_MAX]; /* each about as long as all before it */
	size_t count; /* 0 until the first calibration__refine() */
};

void calibration__start(struct calibration *clock);
/* Call it once before the first conversion, and then often: it is cheap when nothing is due. */
void calibration__refine(struct calibration *clock);
/* The present, as the trace would have it. */
uint64_t calibration__now(const struct calibration *clock);

/* Only the low 56 bits of @tsc count, since a log has no more. */
static inline uint64_t calibration__convert(const struct calibration *clock, uint64_t tsc)
{
	const struct tsc_segment *segment = clock->segments + clock->count;
	int64_t ticks;

	do {
		segment--;
		ticks = (int64_t)((tsc - segment->tsc) << 8) >> 8;
	} while (unlikely(ticks < 0) && segment > clock->segments);
	return segment->nanoseconds + (uint64_t)((__int128)ticks * segment->rate >> TSC_RATE_SHIFT);
}
