// SPDX-License-Identifier: GPL-2.0-or-later
// Green threads: a handler switches to another coroutine, and returns much later.
// build: gcc -O2 $SRC -o $OUT
// calls: - >> body 1
// calls: body > work 4
// calls: body >> handler 4
// calls: main >> handler 4
// calls: main > after 4
#include <signal.h>
#include <ucontext.h>
#include "case.h"
static ucontext_t tasks[2];
static char stack[1 << 17];
static volatile int running;
LEAF(work)
LEAF(after)
KEEP void handler(int number) { running ^= 1; swapcontext(&tasks[!running], &tasks[running]); sink += number; }
KEEP void body(void) { for (;;) { work(); raise(SIGUSR1); } }
int main(void)
{
	signal(SIGUSR1, handler);
	getcontext(&tasks[1]);
	tasks[1].uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	makecontext(&tasks[1], body, 0);
	REPEAT(4) { raise(SIGUSR1); after(); }
	return 0;
}
