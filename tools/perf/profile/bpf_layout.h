/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The BPF maps of the profile ring, as the sampler and its readers share them.
 *
 * Samples are numbered from 0, and number n lies in slot n % size. A CPU takes
 * a number from @head, clears the slot's stamp, fills the slot, and stamps it
 * n + 1. A reader trusts a copy only if it saw that stamp both before and after
 * copying, so neither side needs a lock.
 */
#pragma once

#include <linux/types.h>

struct profile_sample {
	__u64 time; /* CLOCK_MONOTONIC, in nanoseconds */
	__u64 ip;
	__u64 file_offset; /* of @ip, in the file that has @build_id */
	__u32 pid, tid; /* 0 in kernel mode */
	__s32 cpu;
	char comm[16]; /* empty if unknown; need not end with a NUL */
	__u8 build_id[20]; /* of the code, padded with zeros; all zeros if unknown */
};

struct profile_slot {
	__u64 stamp; /* the sample's number + 1; 0 while it is being written */
	struct profile_sample sample;
};

struct profile_state {
	__u64 head; /* the number that the next sample will get */
	__u64 tail; /* the first unread number, at most @head; only readers use it */
	/* The pid namespace in which pids are given; zeros for the initial one. */
	__u64 namespace_device, namespace_inode;
	__u32 size; /* slots; it never changes */
	__u32 rate; /* samples for each second of CPU time */
};
