/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs each kind of instruction that the software engine rewrites, round after round, with
 * changing values in the registers that it borrows. The handler of SIGUSR1 writes the registers
 * that it finds to standard output. No address is absolute, so it can be linked anywhere.
 * Define ROUNDS.
 */
#include <asm/unistd.h>

#define SIGUSR1 10
#define SIGSTOP 19
#define SA_SIGINFO_RESTORER 0x04000004
#define CONTEXT_REGISTERS 40
#define REGISTERS_SIZE (18 * 8)

/* Changes the flags, and each register that is borrowed. */
.macro stir
	lea 1(%rax,%rax,4), %rax
	adc %rax, %r11
	lea (%r10,%r11), %r10
	lea (%rcx,%r10), %rcx
	adc %rcx, %rdx
.endm

.macro call_kernel number
	mov $\number, %eax
	syscall
.endm

	.globl _start
_start:	lea stack(%rip), %rsp
	mov $SIGUSR1, %edi
	lea action(%rip), %rsi
	mov $8, %r10d
	call_kernel __NR_rt_sigaction
	call_kernel __NR_getpid
	mov %eax, %edi
	mov $SIGSTOP, %esi
	call_kernel __NR_kill
	xor %edi, %edi
	xor %r11d, %r11d
	mov $ROUNDS, %ebx
	.globl round
round:	stir
	js 1f
	add %r11, value(%rip)
1:	jc 1f
1:	adc value(%rip), %rsi
	lea value(%rip), %rbp
	call plain
	call *plain_address(%rip)
	lea plain(%rip), %r11
	call *%r11
	lea plain(%rip), %rcx
	call *%rcx
	push %rax
	call pops_eight
	call 1f
1:	pop %rbp
	call returns_elsewhere
	ud2
elsewhere:
	stir
	mov %rdx, -8(%rsp)
	lea 1f(%rip), %r10
	jmp *%r10
	ud2
1:	jmp *after_address(%rip)
	ud2
after:	adc -8(%rsp), %rdx
	mov %rdx, %rcx
	shr $62, %rcx
	jrcxz 2f
1:	loop 1b
2:	dec %ebx
	jnz round
	call_kernel __NR_exit

plain:	stir
	ret
pops_eight:
	adc 8(%rsp), %r10
	ret $8
returns_elsewhere:
	addq $2, (%rsp)
	ret

	.globl handler
handler:
	mov $1, %edi
	lea CONTEXT_REGISTERS(%rdx), %rsi
	mov $REGISTERS_SIZE, %edx
	call_kernel __NR_write
	pop %rax
	call_kernel __NR_rt_sigreturn

	.data
action:	.quad handler, SA_SIGINFO_RESTORER, handler, 0
value:	.quad 0
plain_address:
	.quad plain
after_address:
	.quad after
	.bss
	.zero 65536
stack:
	.section .note.GNU-stack, "", @progbits
