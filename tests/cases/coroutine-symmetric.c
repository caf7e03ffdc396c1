// SPDX-License-Identifier: GPL-2.0-or-later
// Coroutines hand over to each other, all from the same call of swapcontext.
// build: gcc -O2 $SRC -o $OUT
// calls: - >> ping 1
// calls: - >> pong 1
// calls: ping > ping_work 20
// calls: pong > pong_work 20
// calls: main > after 1
// depth: 40
#include <ucontext.h>
#include "case.h"
static ucontext_t tasks[3];
static char stacks[3][65536];
LEAF(ping_work)
LEAF(pong_work)
LEAF(after)
KEEP void transfer(int from, int to) { swapcontext(&tasks[from], &tasks[to]); sink++; }
KEEP void ping(void) { REPEAT(20) { ping_work(); transfer(1, 2); } transfer(1, 0); sink++; }
KEEP void pong(void) { for (;;) { pong_work(); transfer(2, 1); } }
int main(void)
{
	for (int i = 1; i < 3; i++) {
		getcontext(&tasks[i]);
		tasks[i].uc_stack = (stack_t){ .ss_sp = stacks[i], .ss_size = sizeof(stacks[0]) };
		makecontext(&tasks[i], i == 1 ? ping : pong, 0);
	}
	transfer(0, 1);
	after();
	return 0;
}
