/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "engine/core/state.h"

/* Says ENGINE_SYSCALL, with the arguments and the paths that they point to. */
void syscall_log__enter(struct thread *thread, int number, const uint64_t args[6]);
