/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Leaves a process that the engine was attached to, with the keeper's help: see abi/attach.h. */
#pragma once

#include "engine/core/state.h"

/* Answers REQUEST_LEAVE. It returns only if the thread must leave by itself. */
void attach__park(struct thread *thread);
/* Ends a function that the keeper has called. */
_Noreturn void attach__return_to_keeper(void);
/* Removes everything of the engine's from the process, whose other threads are stopped. */
_Noreturn void attach__unload(void);
