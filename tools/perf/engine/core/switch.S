/* SPDX-License-Identifier: GPL-2.0-or-later */
/* See switch.h. */
#include <asm/unistd.h>

#include "engine/core/offsets.h"

#define LABEL(name) .globl name; .hidden name; name

.macro push_callee_saved
	.irp name, rbx, rbp, r12, r13, r14, r15
	push %\name
	.endr
.endm

.macro pop_callee_saved
	.irp name, r15, r14, r13, r12, rbp, rbx
	pop %\name
	.endr
.endm

/* Applies a macro to each register but rcx, rsp and r11. */
.macro for_plain_registers action
	\action rax, 0
	\action rdx, 2
	\action rbx, 3
	\action rbp, 5
	\action rsi, 6
	\action rdi, 7
	.irp number, 8, 9, 10, 12, 13, 14, 15
	\action r\number, \number
	.endr
.endm

.macro load_register name, number
	mov THREAD_REGISTER(\number)(%rcx), %\name
.endm

.macro save_register name, number
	mov %\name, THREAD_REGISTER(\number)(%r11)
.endm

.macro load_arguments array
	mov 0(\array), %rdi
	mov 8(\array), %rsi
	mov 16(\array), %rdx
	mov 24(\array), %r10
	mov 32(\array), %r8
	mov 40(\array), %r9
.endm

	.text
LABEL(cache_run):
	push_callee_saved
	mov %rdi, %rcx
	mov %rsp, THREAD_ENGINE_RSP(%rcx)
LABEL(cache_entering):
	cmpl $0, THREAD_REQUESTS(%rcx)
	jne cache_abandon
	push THREAD_RFLAGS(%rcx)
	popf
	for_plain_registers load_register
	load_register rsp, 4
	mov THREAD_CURSOR(%rcx), %r11
	jmp *THREAD_TRAMPOLINE(%rcx)
LABEL(cache_entering_end):

/* The exit's number is in ecx and the thread in r11. Their old values are saved already. */
LABEL(cache_exit):
	for_plain_registers save_register
	save_register rsp, 4
	mov THREAD_ENGINE_RSP(%r11), %rsp
	pushf
	pop THREAD_RFLAGS(%r11)
	mov %ecx, %eax
	jmp 1f
LABEL(cache_abandon):
	mov THREAD_ENGINE_RSP(%rcx), %rsp
	mov $NO_EXIT, %eax
1:	cld
	pop_callee_saved
	ret

LABEL(interruptible_call):
	mov %rdi, %rcx
	mov %rsi, %rax
	mov %rdx, %r11
	load_arguments %r11
LABEL(call_starting):
	cmpl $0, THREAD_REQUESTS(%rcx)
	jne call_cancelled
LABEL(call_instruction):
	syscall
	ret
LABEL(call_cancelled):
	mov $RESTART, %rax
	ret

/* The child must not touch its parent's stack, so what it needs stays in registers. */
LABEL(clone_call):
	push_callee_saved
	mov %rdi, %rax
	mov %rsi, %r11
	mov %rdx, %r12
	mov %rcx, %r13
	mov %r8, %r14
	mov %rsp, %r15
	load_arguments %r11
	syscall
	test %rax, %rax
	jz 1f
	pop_callee_saved
	ret
1:	mov %r12, %rdi
	cmp %rsp, %r15
	cmovne %rsp, %rax
	mov %rax, %rsi
	mov %r13, %rsp
	call *%r14

LABEL(unmap_and_exit):
	mov %rcx, %r8
	mov $__NR_munmap, %eax
	syscall
	mov %rdx, %rax
	mov %r8, %rdi
	syscall

LABEL(call_on_stack):
	mov %rdx, %rsp
	call *%rsi

LABEL(replace_signal_stack):
	mov %rsp, %rdx
	xor %esp, %esp
	xor %esi, %esi
	mov $__NR_sigaltstack, %eax
	syscall
	mov %rdx, %rsp
	ret

LABEL(trap_to_handler):
LABEL(trap_instruction):
	hlt
LABEL(trap_done):
	ret

LABEL(load_context):
	push_callee_saved
	mov %rsp, CONTEXT_RSP(%rdi)
	lea 1f(%rip), %rax
	mov %rax, CONTEXT_RIP(%rdi)
	mov %rdi, %rsp
LABEL(return_from_handler):
	mov $__NR_rt_sigreturn, %eax
	syscall
1:	pop_callee_saved
	ret

LABEL(guarded_copy):
	mov %rdx, %rcx
LABEL(copy_instruction):
	rep movsb
LABEL(copy_done):
	mov %rcx, %rax
	ret

LABEL(legacy_call):
	push_callee_saved
	mov %rdi, %r11
	mov THREAD_REGISTER(0)(%r11), %rax
	mov THREAD_REGISTER(1)(%r11), %rcx
	mov THREAD_REGISTER(2)(%r11), %rdx
	mov THREAD_REGISTER(3)(%r11), %rbx
	mov THREAD_REGISTER(5)(%r11), %rbp
	mov THREAD_REGISTER(6)(%r11), %rsi
	mov THREAD_REGISTER(7)(%r11), %rdi
	int $0x80
	pop_callee_saved
	ret

	.section .note.GNU-stack, "", @progbits
