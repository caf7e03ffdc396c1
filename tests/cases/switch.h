/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A stack switch of the kind that coroutine libraries write. It ends with RESUME. */
#ifndef RESUME
#define RESUME "ret"
#endif

void switch_stack(void **save, void *load);
asm(".text\n.globl switch_stack\n.type switch_stack, @function\n"
    "switch_stack:\n"
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "mov %rsp, (%rdi); mov %rsi, %rsp\n"
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n" RESUME "\n"
    ".size switch_stack, . - switch_stack");

static void *new_stack(void (*entry)(void))
{
	static void *stacks[64][2048] __attribute__((aligned(16)));
	static int used;
	void **top = &stacks[used++][2046];

	*top = (void *)entry;
	return top - 6;
}
