// SPDX-License-Identifier: GPL-2.0-or-later
// As QEMU does it: makecontext starts a coroutine, and longjmp makes every later switch.
// build: gcc -O2 -U_FORTIFY_SOURCE $SRC -o $OUT
// calls: - >> body 1
// calls: body > work 5
// calls: body > hop 5
// calls: main > hop 4
// calls: main > after 4
#include <setjmp.h>
#include <ucontext.h>
#include "case.h"
static jmp_buf outer, inner;
static char stack[65536];
LEAF(work)
LEAF(after)
KEEP void hop(jmp_buf from, jmp_buf to) { if (!_setjmp(from)) _longjmp(to, 1); sink++; }
KEEP void body(void) { for (;;) { work(); hop(inner, outer); } }
int main(void)
{
	static ucontext_t start;
	getcontext(&start);
	start.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	makecontext(&start, body, 0);
	if (!_setjmp(outer))
		setcontext(&start);
	REPEAT(4) { hop(outer, inner); after(); }
	return 0;
}
