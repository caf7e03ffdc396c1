// SPDX-License-Identifier: GPL-2.0-or-later
// Every level calls setjmp from one place; only the returns that follow say which was meant.
// build: gcc -O2 -D_FORTIFY_SOURCE=2 $SRC -o $OUT
// calls: main >> even 3
// calls: odd >> even 6
// calls: even >> odd 9
// calls: odd >> caught 2
// calls: even >> caught 1
// calls: main > after 3
#include <setjmp.h>
#include "case.h"
static jmp_buf levels[6];
static volatile int target;
void even(int n), odd(int n);
LEAF(caught)
LEAF(after)
KEEP void level(int n)
{
	if (setjmp(levels[n]))
		caught();
	else if (n == 5)
		longjmp(levels[target], 1);
	else
		(n & 1 ? even : odd)(n + 1);
	sink++;
}
KEEP void even(int n) { level(n); sink += 2; }
KEEP void odd(int n) { level(n); sink += 3; }
int main(void) { for (target = 1; target < 4; target++) { even(0); after(); } return 0; }
