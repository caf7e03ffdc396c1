/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Never run: a model of a CPU walks it, and tosses a coin at each condition. */
#define FUNCTION(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name

	.text
FUNCTION(_start)
1:	call	branchy
	call	*%rax
	call	recurse
	call	logger
	call	transact
	call	ask_kernel
	call	idle
	jmp	1b
END(_start)

FUNCTION(branchy)
	.rept	12
	test	%eax, %eax
	jz	1f
	inc	%ebx
1:
	.endr
	jnz	branchy
	ret
END(branchy)

/* Indirect calls go to the functions named target_*. */
FUNCTION(target_short)
	ret
END(target_short)

FUNCTION(target_long)
	mov	$1, %eax
	rep movsb
	call	leaf
	nop
	ret
END(target_long)

FUNCTION(recurse)
	jz	1f
	call	recurse
1:	ret
END(recurse)

FUNCTION(leaf)
	add	$1, %rax
	ret
END(leaf)

FUNCTION(logger)
	nop
	ptwrite	%rdi
	jz	1f
	nop
1:	ptwrite	%edi
	ret
END(logger)

FUNCTION(transact)
	xbegin	fallback
	call	critical
	xend
	ret
fallback:
	call	take_lock
	ret
END(transact)

FUNCTION(critical)
	call	conflict
	ret
END(critical)

FUNCTION(conflict)
	nop
contended:
	incl	(%rdi)
	ret
END(conflict)

FUNCTION(take_lock)
	lock incl (%rdi)
	ret
END(take_lock)

FUNCTION(ask_kernel)
	mov	$24, %eax
	syscall
	ret
END(ask_kernel)

FUNCTION(idle)
	nop
asleep:
	mwait
	ret
END(idle)
