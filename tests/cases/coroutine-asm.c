// SPDX-License-Identifier: GPL-2.0-or-later
// A hand-written switch that returns on another stack.
// build: gcc -O2 $SRC -o $OUT
// calls: - >> producer 1
// calls: - >> consumer 1
// calls: producer > produce 10
// calls: consumer > consume 10
// calls: main > after 10
#include "case.h"
#include "switch.h"
static void *saved[3];
LEAF(produce)
LEAF(consume)
LEAF(after)
KEEP void pass(int from) { switch_stack(&saved[from], saved[(from + 1) % 3]); sink++; }
KEEP void producer(void) { for (;;) { produce(); pass(1); } }
KEEP void consumer(void) { for (;;) { consume(); pass(2); } }
int main(void)
{
	saved[1] = new_stack(producer);
	saved[2] = new_stack(consumer);
	REPEAT(10) { pass(0); after(); }
	return 0;
}
