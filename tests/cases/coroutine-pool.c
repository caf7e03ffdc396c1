// SPDX-License-Identifier: GPL-2.0-or-later
// Many short coroutines of one function, one after another. Each ends through uc_link.
// build: gcc -O2 $SRC -o $OUT
// calls: - >> task 200
// calls: task > work 400
// calls: main > after 200
// flags: task 0
// depth: 40
#include <ucontext.h>
#include "case.h"
static ucontext_t outer, inner;
static char stack[65536];
LEAF(work)
LEAF(after)
KEEP void task(void) { work(); swapcontext(&inner, &outer); work(); sink++; }
int main(void)
{
	REPEAT(200) {
		getcontext(&inner);
		inner.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
		inner.uc_link = &outer;
		makecontext(&inner, task, 0);
		swapcontext(&outer, &inner);
		swapcontext(&outer, &inner);
		after();
	}
	return 0;
}
