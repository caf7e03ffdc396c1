// SPDX-License-Identifier: GPL-2.0-or-later
// Coroutines that all wait in one yield function, resumed out of order, and run to their end.
// build: gcc -O2 $SRC -o $OUT
// calls: - >> red 2
// calls: - >> blue 2
// calls: * > step 12
// calls: step > work 12
// doubts: unhinted
// calls: red > red_done 2
// calls: blue > blue_done 2
// calls: main > resume 16
// calls: main > after 1
#include <ucontext.h>
#include "case.h"
static ucontext_t scheduler, tasks[4], *current;
static char stacks[4][65536];
LEAF(work)
LEAF(after)
LEAF(red_done)
LEAF(blue_done)
KEEP void yield(void) { swapcontext(current, &scheduler); sink++; }
KEEP void step(void) { yield(); work(); sink++; }
KEEP void red(void) { REPEAT(3) step(); red_done(); sink++; }
KEEP void blue(void) { REPEAT(3) step(); blue_done(); sink++; }
KEEP void resume(int n) { current = &tasks[n]; swapcontext(&scheduler, current); sink++; }
int main(void)
{
	REPEAT(4) {
		getcontext(&tasks[turn]);
		tasks[turn].uc_stack = (stack_t){ .ss_sp = stacks[turn], .ss_size = sizeof(stacks[0]) };
		tasks[turn].uc_link = &scheduler;
		makecontext(&tasks[turn], turn & 1 ? blue : red, 0);
	}
	REPEAT(16) resume("0123321013022031"[turn] - '0');
	after();
	return 0;
}
