/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A 32-bit program that calls counted() 100 times, and exits with 1 if it sees the trap flag. */
	.globl _start
counted:
	ret
_start:
	mov $100, %ecx
1:	call counted
	loop 1b
	push %ss
	pop %ss
	pushf
	pop %ebx
	shr $8, %ebx
	and $1, %ebx
	mov $1, %eax
	int $0x80
