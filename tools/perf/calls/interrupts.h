/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Control leaves the program and comes back: system calls, interrupts, signals
 * and aborted transactions. Private to this folder.
 */
#pragma once

#include "calls/state.h"

/* For a trace of user space alone, which ends and begins again around the kernel's work. */
int interrupts__leave(struct call_stack *calls, const struct branch *branch);
int interrupts__resume(struct call_stack *calls, const struct branch *branch);
/* Follows each return: it may be that of a call which a signal handler injected. */
int interrupts__after_return(struct call_stack *calls, const struct branch *branch);

/* For a trace that includes the kernel. */
int interrupts__enter_kernel(struct call_stack *calls, const struct branch *branch);
int interrupts__leave_kernel(struct call_stack *calls, const struct branch *branch);

int interrupts__abort_transaction(struct call_stack *calls, const struct branch *branch);
