/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How one thread makes the others do something. */
#pragma once

#include "engine/core/state.h"

/* Whether a signal is only the engine's or the keeper's way to bring a thread out of the cache. */
bool requests__take_interruption(struct thread *thread, const siginfo_t *info);

/* Returns when no thread can run what it has translated so far. Hold engine.lock. */
void requests__flush_all(struct thread *self);
/* With @ends_calls, it also ends the system calls that they are blocked in. Hold engine.lock. */
void requests__leave_all(struct thread *self, bool ends_calls);

/* Returns when the other threads of the process are outside their code, and stay there. */
void requests__pause_others(struct thread *self);
void requests__resume_others(struct thread *self);
/* Answers REQUEST_PAUSE. */
void requests__wait_while_paused(struct thread *self);

/* Saves the vector registers in thread->fxsave, if the recorder may want a core. */
static inline void thread__save_for_core(struct thread *thread)
{
	if (thread->process->wants & ENGINE_WANTS_CORE)
		__asm__ volatile("fxsave64 %0" : "=m"(thread->fxsave));
}
