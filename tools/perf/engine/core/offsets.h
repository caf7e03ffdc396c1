/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where assembly code finds the first fields of struct thread. */
#pragma once

#define THREAD_REGISTER(number) (8 * (number))
#define THREAD_RFLAGS 136
#define THREAD_CURSOR 144
#define THREAD_ENGINE_RSP 152
#define THREAD_TRAMPOLINE 160
#define THREAD_REQUESTS 168

/* What cache_run() returns if the thread did not come back through an exit. */
#define NO_EXIT (-1)
/* The result of a system call that must be made again. It is the kernel's ERESTARTNOINTR. */
#define RESTART (-513)

#define CONTEXT_RSP 160
#define CONTEXT_RIP 168
