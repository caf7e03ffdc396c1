// SPDX-License-Identifier: GPL-2.0-or-later
// Signals arrive in the middle of switches between coroutines that look alike.
// build: gcc -O2 $SRC -o $OUT
// calls: - >> red 1
// calls: - >> blue 1
// calls: red > red_done 5000
// calls: blue > blue_done 5000
// calls: main > after 1
#include <signal.h>
#include <sys/time.h>
#include "case.h"
#include "switch.h"
static void *outer, *saved[2];
static volatile int current;
LEAF(after)
LEAF(red_done)
LEAF(blue_done)
KEEP void handler(int number) { sink++; }
KEEP void yield(void) { switch_stack(&saved[current], outer); sink++; }
KEEP void red(void) { for (;;) { yield(); red_done(); } }
KEEP void blue(void) { for (;;) { yield(); blue_done(); } }
int main(void)
{
	saved[0] = new_stack(red);
	saved[1] = new_stack(blue);
	signal(SIGALRM, handler);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 50 }, { 0, 50 } }, 0);
	REPEAT(10002) { current = turn & 1 ^ turn >> 1 & 1; switch_stack(&outer, saved[current]); }
	after();
	return 0;
}
