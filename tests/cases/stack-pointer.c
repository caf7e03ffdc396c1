// SPDX-License-Identifier: GPL-2.0-or-later
// Loading the stack pointer is not always a switch: arrays of variable size, a call on a spare stack.
// build: gcc -O2 $SRC -o $OUT
// fixed: symbols
// calls: main > sized 3
// calls: sized > use 9
// calls: sized > last 3
// calls: call_on > use 1
// calls: main > after 1
#include "case.h"
static char spare[65536] __attribute__((aligned(16)));
LEAF(after)
LEAF(last)
void (*volatile pointer)(void) = last;
KEEP void use(volatile char *bytes) { if (bytes) sink += *bytes = 1; }
KEEP void sized(int n)
{
	REPEAT(3) {
		char bytes[n + turn];
		use(bytes);
		switch (sink % 7) {
		case 0: sink += 3; break;
		case 1: sink *= 5; break;
		case 2: sink ^= 9; break;
		case 3: sink -= 2; break;
		case 4: sink <<= 1; break;
		}
	}
	pointer();
}
void call_on(void *argument, void (*function)(volatile char *), void *stack);
asm(".text\n.globl call_on\n.type call_on, @function\n"
    "call_on: push %rbx; mov %rsp, %rbx; mov %rdx, %rsp; call *%rsi; mov %rbx, %rsp; pop %rbx; ret\n"
    ".size call_on, . - call_on");
int main(void) { REPEAT(3) sized(sink % 8 + 9); call_on(0, use, spare + sizeof(spare)); after(); return 0; }
