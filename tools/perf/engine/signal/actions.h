/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The program's signal actions and alternate stacks. The kernel has the engine's handler
 * for each signal that the program handles or that would end it, and the engine's stack.
 */
#pragma once

#include "engine/core/state.h"

#define HANDLER_DEFAULT ((uint64_t)SIG_DFL)
#define HANDLER_IGNORE ((uint64_t)SIG_IGN)
#define ACTION_HAS_RESTORER 0x04000000
#define STACK_AUTO_DISARM (1U << 31)

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* Takes the kernel's actions as the program's, and puts @handler in their place. */
void actions__take_over(struct process *process, signal_handler *handler);
/* Gives the kernel the program's actions. */
void actions__give_back(const struct process *process);
/* Gives the kernel the engine's actions again, after the pid has changed. */
void actions__reinstall(const struct process *process);
/* Does what CLONE_CLEAR_SIGHAND has done to the kernel's actions. */
void actions__clear_handlers(struct process *process);
/* Changes an action, under engine.lock. */
void actions__set(struct process *process, int number, struct action action);
/* Whether the default action of a signal ends the process. */
bool actions__is_fatal_by_default(int number);
/* An exec keeps ignored signals ignored, so the kernel must know of them all during one. */
void actions__prepare_exec(const struct process *process, bool starting);

/* The alternate stack as sigaltstack() would describe it, with the stack pointer at @rsp. */
stack_t actions__describe_stack(const struct thread *thread, uint64_t rsp);
/* Returns 0 or -errno. */
long actions__set_stack(struct thread *thread, stack_t stack);

/* The program's system calls. */
long actions__sigaction(struct thread *thread, const uint64_t args[6]);
long actions__sigaltstack(struct thread *thread, const uint64_t args[6]);
