// SPDX-License-Identifier: GPL-2.0-or-later
// Each generator is left waiting, and the next gets its memory.
// build: gcc -O2 $SRC -o $OUT
// calls: - >> generator 20
// calls: generator > work 60
// doubts: unhinted
#include "case.h"
#include "switch.h"
static void *outer, *inner, *stack[2048] __attribute__((aligned(16)));
LEAF(work)
KEEP void generator(void) { for (;;) { work(); switch_stack(&inner, outer); } }
int main(void)
{
	for (int i = 0; i < 20; i++) {
		stack[2046] = generator;
		inner = &stack[2040];
		REPEAT(3) switch_stack(&outer, inner);
	}
	return 0;
}
