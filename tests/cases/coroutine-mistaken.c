// SPDX-License-Identifier: GPL-2.0-or-later
// Two coroutines look alike until they end, and are resumed in an order that nothing shows.
// build: gcc -O2 $SRC -o $OUT
// calls: - >> red 1
// calls: - >> blue 1
// calls: red > red_done 1
// calls: blue > blue_done 1
// calls: * > work 4
// calls: main > after 1
// doubts: unhinted
#include "case.h"
#include "switch.h"
static void *outer, *saved[2];
static volatile int current;
LEAF(work)
LEAF(after)
LEAF(red_done)
LEAF(blue_done)
KEEP void yield(void) { switch_stack(&saved[current], outer); sink++; }
KEEP void loop(void) { REPEAT(2) { work(); yield(); } }
KEEP void red(void) { loop(); red_done(); for (;;) yield(); }
KEEP void blue(void) { loop(); blue_done(); for (;;) yield(); }
int main(void)
{
	saved[0] = new_stack(red);
	saved[1] = new_stack(blue);
	REPEAT(6) { current = "011100"[turn] - '0'; switch_stack(&outer, saved[current]); }
	after();
	return 0;
}
