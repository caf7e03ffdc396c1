/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives signals to the program. */
#pragma once

#include "engine/core/state.h"

/*
 * In the engine's handler: enters the program's handler for the pending signal, or takes the
 * default action. Returns false if that ends the process; @context must then stay as it is.
 */
bool deliver__in_handler(struct thread *thread, ucontext_t *context);
/* Answers REQUEST_SIGNAL. */
void deliver__pending(struct thread *thread);
/* Answers REQUEST_HELD_SIGNAL. */
void deliver__held(struct thread *thread);
/* Makes @signal the pending one, unless another is. Returns whether it did. */
bool deliver__raise(struct thread *thread, const struct caught_signal *signal);
/* Whether a signal is pending that will end the process, unless its action changes first. */
bool deliver__will_kill(struct thread *thread);
/*
 * The same for all that the thread has taken. Signals must be blocked, and @mask is the kernel's
 * from before that. Returns what it would be if none had come.
 */
uint64_t deliver__requeue_all(struct thread *thread, uint64_t mask);
