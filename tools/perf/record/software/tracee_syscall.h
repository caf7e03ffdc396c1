/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows a thread's system calls through its log, and writes a remark for each. */
#pragma once

#include "record/software/state.h"

/* Takes an ENGINE_SYSCALL or an ENGINE_RESUME, before the trace does. */
int tracee_syscall__enter(struct tracee_thread *thread, const struct message *message,
			  uint64_t time);
void tracee_syscall__resume(struct tracee_thread *thread, const struct engine_message *message,
			    uint64_t time);

/* The following do nothing unless the thread is in a system call. */

/* If that call is an exec, it has succeeded. */
void tracee_syscall__end_exec(struct tracee_thread *thread, uint64_t time);
/* The thread's trace ends. */
void tracee_syscall__leave(struct tracee_thread *thread, uint64_t time);
/* Says that it is still under way at @time. With 0, says so only once for each call. */
void tracee_syscall__announce(struct tracee_thread *thread, uint64_t time);
