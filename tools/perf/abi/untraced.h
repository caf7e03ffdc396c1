/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where the software engine leaves something out of a thread's trace, the recording has a
 * PERF_RECORD_AUX with the flag TRUNCATED, which stock perf reports as lost data. The top
 * bits of its flags say why.
 */
#pragma once

#define AUX_FLAG_REASON_SHIFT 56

/* Recordings hold these numbers. */
enum untraced_reason {
	UNTRACED_NOTHING,
	UNTRACED_ROUNDS,
	UNTRACED_UNKNOWN_CODE,
	UNTRACED_PROGRAM,
	UNTRACED_LET_GO,
};

static inline const char *untraced_reason__describe(unsigned int reason)
{
	switch (reason) {
	case UNTRACED_ROUNDS:
		return "Intel PT cannot count the rounds of a loop with no condition; BTS can";
	case UNTRACED_UNKNOWN_CODE:
		return "The recorder could not follow this code: branches or marker counts are missing";
	case UNTRACED_PROGRAM:
		return "The thread went on to a program that the software engine cannot trace";
	default:
		return "The software engine had to let the thread run on untraced";
	}
}
