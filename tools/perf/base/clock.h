/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times in nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "base/macros.h"

static inline uint64_t timespec__nanoseconds(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static inline uint64_t clock__now(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return timespec__nanoseconds(now);
}

static inline uint64_t monotonic_now(void)
{
	return clock__now(CLOCK_MONOTONIC);
}

/* When the machine started, in seconds, as time() counts. */
static inline time_t boot_time(void)
{
	return time(NULL) - (time_t)(clock__now(CLOCK_BOOTTIME) / NSEC_PER_SEC);
}

/* Until a time of monotonic_now(). Rounded up, as poll() needs it, but no more than @most. */
static inline int milliseconds_until(uint64_t time, int most)
{
	uint64_t now = monotonic_now();

	return time <= now ? 0 : (int)min((time - now - 1) / NSEC_PER_MSEC + 1, (uint64_t)most);
}
