// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/calibration.h"

#include <time.h>

/* Each clock is read to within some tens of nanoseconds, so this gives a rate to 0.1%. */
#define FIRST_MEASUREMENT_NS 100000

static uint64_t read_tsc(void)
{
#ifdef __x86_64__
	return __builtin_ia32_rdtsc();
#else
	return monotonic_now();
#endif
}

/* Takes the quickest of a few tries, since we may be preempted between the two clocks. */
static struct tsc_segment read_both_clocks(void)
{
	struct tsc_segment best = { 0 };
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < 8; i++) {
		uint64_t before = read_tsc(), now = monotonic_now(), took = read_tsc() - before;

		if (took < least) {
			least = took;
			best = (struct tsc_segment){ .tsc = before + took / 2, .nanoseconds = now };
		}
	}
	return best;
}

static int64_t rate_of(int64_t nanoseconds, uint64_t ticks)
{
	return (int64_t)((double)nanoseconds / (double)ticks * (double)(1ULL << TSC_RATE_SHIFT));
}

uint64_t calibration__now(const struct calibration *clock)
{
	return clock->count ? calibration__convert(clock, read_tsc()) : 0;
}

void calibration__start(struct calibration *clock)
{
	clock->segments[0] = read_both_clocks();
	clock->count = 0;
}

static void measure_first_rate(struct calibration *clock)
{
	struct tsc_segment *first = clock->segments, now;

	do
		now = read_both_clocks();
	while (now.nanoseconds - first->nanoseconds < FIRST_MEASUREMENT_NS);
	first->rate = rate_of((int64_t)(now.nanoseconds - first->nanoseconds),
			      now.tsc - first->tsc);
	clock->segments[1] = (struct tsc_segment){ now.tsc, now.nanoseconds, first->rate };
	clock->count = 2;
}

void calibration__refine(struct calibration *clock)
{
	const struct tsc_segment *first = clock->segments;
	struct tsc_segment now;
	int64_t elapsed, behind;

	if (!clock->count) {
		measure_first_rate(clock);
		return;
	}
	if (clock->count == TSC_SEGMENTS_MAX ||
	    read_tsc() - first->tsc < 2 * (clock->segments[clock->count - 1].tsc - first->tsc))
		return;

	/* The new segment makes up for the error so far by the time that the next one is due. */
	now = read_both_clocks();
	elapsed = (int64_t)(now.nanoseconds - first->nanoseconds);
	behind = (int64_t)(now.nanoseconds - calibration__convert(clock, now.tsc));
	now.nanoseconds -= behind;
	now.rate = rate_of(max(elapsed + behind, elapsed / 2), now.tsc - first->tsc);
	clock->segments[clock->count++] = now;
}
