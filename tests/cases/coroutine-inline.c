// SPDX-License-Identifier: GPL-2.0-or-later
// The switch is inlined, so no call stands for it.
// build: gcc -O2 -mno-red-zone $SRC -o $OUT
// calls: - >> body 1
// calls: body > work 5
// calls: main > after 5
#include "case.h"
#define SWITCH(save, load) do { void *from = &save, *to = load; asm volatile( \
	"push %%rbp; lea 1f(%%rip), %%rax; push %%rax; mov %%rsp, (%0); mov %1, %%rsp;" \
	"pop %%rax; jmp *%%rax; 1: pop %%rbp" : "+D"(from), "+S"(to) : : "rax", "rbx", "rcx", "rdx", \
	"r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "memory"); } while (0)
static void *stack[2048] __attribute__((aligned(16))), *outer, *inner = &stack[2046];
LEAF(work)
LEAF(after)
KEEP void body(void) { for (;;) { work(); SWITCH(inner, outer); } }
int main(void) { stack[2046] = body; REPEAT(5) { SWITCH(outer, inner); after(); } return 0; }
