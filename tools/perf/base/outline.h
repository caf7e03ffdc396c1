/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The outline of a trace is the calls that are open at regular points in it: stacks, as a sampling
 * profiler would take them, and so every call that is longer than the distance between two points.
 * A compact database keeps these apart from the rest, so that a picture of a billion branches
 * needs to read only some thousands of calls.
 *
 *   fine     a point at every OUTLINE_FINE_SAMPLES ids of samples
 *   coarse   a point at every OUTLINE_COARSE_SAMPLES, and at every OUTLINE_NANOSECONDS
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Primes, so that the points do not keep step with a program's loop. */
#define OUTLINE_FINE_SAMPLES 4093L
#define OUTLINE_COARSE_SAMPLES (17 * OUTLINE_FINE_SAMPLES)
#define OUTLINE_NANOSECONDS (1L << 16)

/* Whether a multiple of @step lies after @start, and not after @end. */
static inline bool outline__crosses(uint64_t start, uint64_t end, uint64_t step)
{
	return end / step > start / step;
}
