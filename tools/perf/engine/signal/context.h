/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The context that the kernel saves on a stack for a signal handler. */
#pragma once

#include "engine/core/state.h"

void context__get_registers(const ucontext_t *context, struct registers *registers);
void context__set_registers(ucontext_t *context, const struct registers *registers);

/*
 * Does for the program what the kernel does to enter a handler. @context is from the engine's
 * own handler, and @mask is the program's. Returns false if its stack has no room.
 */
bool context__enter_handler(struct thread *thread, const ucontext_t *context,
			    const struct action *action, uint64_t mask);
/*
 * The program's rt_sigreturn. Signals must be blocked, with none pending. Returns false if the
 * context is unreadable.
 */
bool context__return(struct thread *thread);
