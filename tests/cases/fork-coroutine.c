// SPDX-License-Identifier: GPL-2.0-or-later
// A child resumes a coroutine that its parent began: it gets a new stack, and a flag.
// build: gcc -O2 $SRC -o $OUT
// calls: * > work 3
// doubts: yes
// calls: main > after 2
#include <sys/wait.h>
#include <unistd.h>
#include "case.h"
#include "switch.h"
static void *outer, *inner;
LEAF(work)
LEAF(after)
KEEP void step(void) { work(); switch_stack(&inner, outer); sink++; }
KEEP void body(void) { for (;;) step(); }
int main(void)
{
	inner = new_stack(body);
	switch_stack(&outer, inner);
	if (fork())
		wait(0);
	switch_stack(&outer, inner);
	after();
	return 0;
}
