/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The real stack of each thread in a core file, unwound from its registers and memory. */
#pragma once

#include "base/vector.h"
#include "machine/machine.h"

struct core_frame {
	uint64_t address; /* in the instruction that was running; in a caller, that is its call */
	struct location at;
	bool is_signal_return; /* the frame that the kernel made for a signal handler */
};

struct core_stack {
	int32_t tid;
	VECTOR(struct core_frame) frames; /* innermost first; at least one */
	bool is_complete; /* the last frame is the thread's outermost */
};

typedef VECTOR(struct core_stack) core_stacks;

/*
 * @process gives the address space. If @path is not an x86-64 core, there are no stacks.
 * Free @stacks, which starts as all zeros, whatever this returns.
 */
int core_stacks__read(core_stacks *stacks, const char *path, const struct thread *process);
void core_stacks__free(core_stacks *stacks);
