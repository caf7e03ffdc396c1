// SPDX-License-Identifier: GPL-2.0-or-later
// A coroutine has its own stack: its work is not charged to whoever resumed it.
// build: gcc -O2 $SRC -o $OUT
// calls: - >> body 1
// calls: body > work 3
// calls: body > yield 3
// calls: main > resume 3
// calls: main > after 3
#include <ucontext.h>
#include "case.h"
static ucontext_t outer, inner;
static char stack[65536];
KEEP void work(void) { sink++; }
KEEP void after(void) { sink++; }
KEEP void yield(void) { swapcontext(&inner, &outer); sink++; }
KEEP void resume(void) { swapcontext(&outer, &inner); sink++; }
KEEP void body(void) { for (;;) { work(); yield(); } }
int main(void)
{
	getcontext(&inner);
	inner.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	makecontext(&inner, body, 0);
	for (volatile int i = 0; i < 3; i++) { resume(); after(); }
	return 0;
}
