/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times on CLOCK_MONOTONIC, in nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "base/macros.h"

static inline uint64_t monotonic_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* Rounded up, as poll() needs it, but no more than @most. */
static inline int milliseconds_until(uint64_t time, int most)
{
	uint64_t now = monotonic_now();

	return time <= now ? 0 : (int)min((time - now - 1) / NSEC_PER_MSEC + 1, (uint64_t)most);
}
