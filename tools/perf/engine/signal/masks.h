/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel keeps the program's signal mask, but for the signals that faults raise. If
 * one of those were blocked, a fault would end the process without the engine's handler,
 * which also needs SIGSEGV for itself. So thread->signals.blocked_faults stands in.
 */
#pragma once

#include "engine/core/state.h"

#define SIGNAL_BIT(number) (1UL << ((number)-1))
#define FAULT_SIGNALS                                                                         \
	(SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGFPE) | \
	 SIGNAL_BIT(SIGSEGV))
#define ALL_SIGNALS (~0UL)
#define KERNEL_MASK_SIZE sizeof(uint64_t)

/* Changes the kernel's mask, and returns the old one. */
static inline uint64_t masks__change(int how, uint64_t mask)
{
	uint64_t old = 0;

	system_call(SYS_rt_sigprocmask, how, &mask, &old, KERNEL_MASK_SIZE);
	return old;
}

/* The kernel's mask is only the start of the C library's. */
static inline uint64_t *context__mask(ucontext_t *context)
{
	return &context->uc_sigmask.__val[0];
}

/* Notes the program's new mask, and returns what the kernel's must be. */
uint64_t masks__adopt(struct thread *thread, uint64_t mask);

/* The program's system calls. */
long masks__sigprocmask(struct thread *thread, const uint64_t args[6]);
long masks__sigpending(struct thread *thread, const uint64_t args[6]);
