/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread's main loop. */
#pragma once

#include "engine/core/state.h"

/* Runs the program from thread->registers. The thread has its log and its signal stack. */
_Noreturn void dispatch__run(struct thread *thread);
/* Says in the log that the thread enters its code, unless it is there. */
void dispatch__resume(struct thread *thread);
