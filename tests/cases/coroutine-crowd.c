// SPDX-License-Identifier: GPL-2.0-or-later
// Thousands of coroutines wait at once.
// build: gcc -O2 $SRC -o $OUT
// calls: - >> task 3000
// calls: task > work 9000
// calls: main > after 1
// depth: 40
// doubts: unhinted
#include <stdlib.h>
#include "case.h"
#include "switch.h"
static void *outer, *saved[3000], **current;
LEAF(work)
LEAF(after)
KEEP void task(void) { for (;;) { work(); switch_stack(current, outer); } }
int main(void)
{
	void *(*stacks)[64] = calloc(3000, sizeof(*stacks));
	REPEAT(3000) { stacks[turn][62] = task; saved[turn] = &stacks[turn][56]; }
	REPEAT(9000) { current = &saved[turn % 3000]; switch_stack(&outer, *current); }
	after();
	return 0;
}
