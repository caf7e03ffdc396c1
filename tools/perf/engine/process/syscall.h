/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The program's system calls. Most go to the kernel as they are. */
#pragma once

#include "engine/core/state.h"

#define SYSCALL_INSTRUCTION_SIZE 2

/*
 * Carries out the syscall instruction at the thread's rip, which is @length bytes long. The
 * rip stays there if the call must be made again, as after a signal.
 */
void syscall__run(struct thread *thread, unsigned int length);
