/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The BPF maps of the profile ring, as the sampler and its readers share them.
 *
 * Samples are numbered from 0, and number n lies in slot n % size. A CPU takes
 * a number from @head, clears the slot's stamp, fills the slot, and stamps it
 * n + 1. A reader trusts a copy only if it saw that stamp before and after, so
 * nobody ever waits.
 */
#pragma once

#include <linux/types.h>

struct profile_sample {
	__u64 time; /* CLOCK_MONOTONIC, in nanoseconds */
	__u64 ip;
	__u32 pid, tid; /* 0 in kernel mode */
	__s32 cpu;
	char comm[16];
};

struct profile_slot {
	__u64 stamp;
	struct profile_sample sample;
};

struct profile_state {
	__u64 head; /* the next number to take */
	__u64 tail; /* the first that was not read; the sampler ignores it */
	__u64 namespace_device, namespace_inode; /* whose pids to give; 0 for the initial one's */
	__u32 size, rate;
};
