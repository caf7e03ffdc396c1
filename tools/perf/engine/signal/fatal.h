/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What happens when a signal ends the process. */
#pragma once

#include "engine/core/state.h"

/*
 * Tells the recorder of the pending signal, and changes @context so that the kernel ends the
 * process with it, and with the program's registers, when the engine's handler returns.
 */
void fatal__die(struct thread *thread, ucontext_t *context);
