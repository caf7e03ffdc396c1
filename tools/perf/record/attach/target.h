/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A process whose threads are stopped and steered with ptrace. One thread of ours must do all
 * of it, and have no children.
 */
#pragma once

#include <signal.h>
#include <sys/user.h>

#include "abi/attach.h"
#include "base/proc.h"

#define SYSCALL_INSTRUCTION "\x0f\x05"
#define SYSCALL_INSTRUCTION_SIZE 2
#define SYSCALL_STOP (SIGTRAP | 0x80)

/* The signal that a thread is about to get, if its stop has this status; or 0. */
int stop__signal(int status);

struct target_thread {
	pid_t tid;
	bool is_stopped;
	struct user_regs_struct registers; /* as they were when it stopped */
};

/* Set the pid, and @memory to -1. */
struct target {
	pid_t pid;
	int memory; /* a descriptor, once target__open_memory() has succeeded */
	VECTOR(struct target_thread) threads;
	bool is_suspended; /* a signal such as SIGSTOP has stopped it */
};

/* Lets the threads go that are stopped. The others follow when the calling thread ends. */
void target__close(struct target *target);

int target__open_memory(struct target *target);
int target__read(const struct target *target, uint64_t address, void *bytes, size_t size);
int target__write(const struct target *target, uint64_t address, const void *bytes, size_t size);

/* Stops every thread. After -ETIMEDOUT, some are stopped, and a later call goes on. */
int target__stop(struct target *target, unsigned int milliseconds);
struct target_thread *target__find_thread(const struct target *target, pid_t tid);
/* Lets a stopped thread run on, with its @registers. */
void target_thread__resume(struct target_thread *thread);

int target_thread__get_state(const struct target *target, const struct target_thread *thread,
			     struct native_state *state);
int target_thread__set_state(const struct target_thread *thread, const struct native_state *state);
/* The state for a call of a function that never returns, with all signals blocked. */
struct native_state native_state__for_call(uint64_t function, uint64_t argument,
					   uint64_t stack_top);

bool registers__are_parked(const struct user_regs_struct *registers, uint64_t attachment);
/*
 * These run one thread while the others stay stopped, and leave it stopped without its state.
 * The first calls the engine with the attachment, until it parks. The second makes a system
 * call, with the syscall instruction at @instruction.
 */
int target__run(const struct target_thread *thread, const struct native_state *state);
long target__call(const struct target_thread *thread, uint64_t instruction, long number,
		  const uint64_t args[6]);
