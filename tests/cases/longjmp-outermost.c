// SPDX-License-Identifier: GPL-2.0-or-later
// Only the outermost level of a recursion calls setjmp.
// build: gcc -O2 $SRC -o $OUT
// calls: main > descend 10
// calls: step > descend 50
// calls: main >> caught 10
// flags: step 2
#include <setjmp.h>
#include "case.h"
static jmp_buf top;
void descend(int n);
LEAF(caught)
KEEP void step(int n) { descend(n + 1); sink++; }
KEEP void descend(int n)
{
	if (!n && setjmp(top))
		return;
	if (n == 5)
		longjmp(top, 1);
	step(n);
	sink++;
}
int main(void) { REPEAT(10) { descend(0); caught(); } return 0; }
