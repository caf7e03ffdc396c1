// SPDX-License-Identifier: GPL-2.0-or-later
// Like LuaJIT's interpreter: one unwind entry, which starts with a live frame, and is called.
// It is no cold part of the function before it, even though that one makes a tail call to it.
// build: gcc -O2 $SRC -o $OUT
// strip: yes
// fixed: compiler
// calls: main > innocent 1
// calls: main > vm 2
// calls: innocent > vm 1
#include "case.h"

void innocent(void), vm_entry(void);

__asm__(".text\n"
	".type innocent, @function\n"
	"innocent: .cfi_startproc\n"
	"	.byte 0xe9; .long vm - . - 4\n"
	".cfi_endproc\n"
	".size innocent, . - innocent\n"
	".type vm, @function\n"
	"vm: .cfi_startproc\n"
	".cfi_def_cfa_offset 16\n"
	".cfi_offset %rbx, -16\n"
	"	nop\n"
	"	push %rbx\n"
	"	pop %rbx\n"
	"	ret\n"
	".cfi_endproc\n"
	".size vm, . - vm\n"
	"vm_entry = vm + 1\n");

int main(void)
{
	vm_entry();
	vm_entry();
	innocent();
	return 0;
}
