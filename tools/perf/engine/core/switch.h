/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The engine's assembly code, and the labels in it that the signal handler knows. */
#pragma once

#include "engine/core/state.h"

/*
 * Loads thread->registers, and runs the cache from slots.entry. Returns the number
 * of the exit that it came back through, with the registers as they were there; or
 * NO_EXIT, if there is a request or the signal handler has taken the thread out.
 */
int cache_run(struct thread *thread);
void cache_exit(void);
/* From the look at the requests to the jump into the cache. The thread has not yet moved. */
extern const uint8_t cache_entering[], cache_entering_end[];
/* Makes cache_run() return NO_EXIT. The thread must be in rcx. */
extern const uint8_t cache_abandon[];

/* The program may have set this flag, and the engine's C code makes unaligned accesses. */
static inline void stop_checking_alignment(void)
{
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~FLAG_ALIGNMENT_CHECK);
}

/* A system call that may block. It returns RESTART instead if there is a request. */
long interruptible_call(struct thread *thread, long number, const uint64_t args[6]);
/* From the look at the requests to the instruction, which the kernel goes back to on a restart. */
extern const uint8_t call_starting[], call_instruction[], call_cancelled[];

/*
 * Makes a call such as clone(). The new thread calls @start on the stack at @child_stack, with
 * the stack pointer that the kernel gave it, or with 0 if that is its parent's.
 */
long clone_call(long number, const uint64_t args[6], struct thread *child, void *child_stack,
		void (*start)(struct thread *child, uint64_t rsp));
/* Unmaps the stack that it runs on, and makes the system call @number, which must not return. */
_Noreturn void unmap_and_exit(void *start, size_t size, long number, long status);
_Noreturn void call_on_stack(struct thread *thread, void (*function)(struct thread *), void *stack);

/*
 * The kernel refuses this while rsp is on the old stack, and some kernels also in rt_sigreturn.
 * All signals must be blocked.
 */
void replace_signal_stack(const stack_t *stack);

/* Faults, so that thread->on_trap runs with a context from the kernel. */
void trap_to_handler(void);
extern const uint8_t trap_instruction[], trap_done[];
void return_from_handler(void);
/* Has the kernel take the mask, alternate stack and vector registers from @context. */
void load_context(ucontext_t *context);

/* Copies until it faults, and returns the number of bytes that are left. */
size_t guarded_copy(void *to, const void *from, size_t size);
extern const uint8_t copy_instruction[], copy_done[];

/* int $0x80, with the program's registers. */
long legacy_call(const struct registers *registers);
