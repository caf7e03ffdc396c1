/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ELF note in which a patched kernel dumps a thread's trace: see Documentation/kernel.md. */
#pragma once

#define KERNEL_NOTE_OWNER "LINUX"
#define KERNEL_NOTE_TRACE 0x50415558

#define KERNEL_NOTE_STOPPED 1 /* tracing had stopped before the crash */

struct kernel_core_note {
	unsigned int header_size; /* where the trace starts */
	unsigned int flags, tid; /* flags: KERNEL_NOTE_STOPPED */
	unsigned int type; /* this and @config are the event's, as in perf_event_attr */
	unsigned long long config;
	unsigned long long ring_size, ring_offset, size;
	char pmu[32];
};

_Static_assert(sizeof(struct kernel_core_note) == 80, "the kernel's layout");
