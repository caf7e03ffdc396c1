/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A Branch Trace Store record, as the CPU writes it.
 *
 * Software tracers use an address of 0, which perf reads as the begin or the
 * end of tracing, to say where the flow leaves user space and where it returns:
 *
 *	{ 0, X }			tracing begins or resumes at X
 *	{ 0, X, BTS_NEW_PROGRAM }	the same after an exec, from the kernel's software PMU
 *	{ X, 0 }			X is a system call, or a branch to address 0
 *	{ X, 0, BTS_INTERRUPTED }	a signal or a fault came before X ran
 *	{ 0, 0 }			padding
 */
#pragma once

#define BTS_INTERRUPTED (1ULL << 63)
#define BTS_NEW_PROGRAM (1ULL << 62)

struct bts_record {
	unsigned long long from, to, flags;
};

_Static_assert(sizeof(struct bts_record) == 24, "the CPU's layout");
