/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Never run: branches that the assembler does not know, for the model CPU. */
#define FUNCTION(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name

	.text
	.globl	_text, _stext
_text:
_stext:
	nop
FUNCTION(entry_syscall)
	call	far_away
at_eretu:
	.byte	0xf3, 0x0f, 0x01, 0xca
END(entry_syscall)

FUNCTION(entry_interrupt)
	nop
at_erets:
	.byte	0xf2, 0x0f, 0x01, 0xca
END(entry_interrupt)

FUNCTION(far_away)
at_jmpabs:
	.byte	0xd5, 0x00, 0xa1
	.quad	kernel_work
END(far_away)

FUNCTION(kernel_work)
	ret
END(kernel_work)
