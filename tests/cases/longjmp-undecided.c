// SPDX-License-Identifier: GPL-2.0-or-later
// Two levels could be meant, and the program exits before it shows which.
// build: gcc -O2 $SRC -o $OUT
// calls: * > level 3
// doubts: unhinted
#include <setjmp.h>
#include <unistd.h>
#include "case.h"
static jmp_buf levels[3];
KEEP void level(int n)
{
	if (setjmp(levels[n]))
		_exit(0);
	if (n == 2)
		longjmp(levels[1], 1);
	level(n + 1);
	sink++;
}
int main(void) { level(0); return 1; }
