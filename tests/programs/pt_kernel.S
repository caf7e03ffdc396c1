/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stands for vmlinux beside pt_user.S. */
#define FUNCTION(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name

	.text
	.globl	_text, _stext
_text:
_stext:
	nop
FUNCTION(entry_syscall)
	swapgs
	call	kernel_work
	swapgs
	sysretq
END(entry_syscall)

FUNCTION(entry_interrupt)
	call	kernel_work
	iretq
END(entry_interrupt)

FUNCTION(kernel_work)
1:	dec	%ecx
	jnz	1b
	ret
END(kernel_work)
