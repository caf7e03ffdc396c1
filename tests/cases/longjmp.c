// SPDX-License-Identifier: GPL-2.0-or-later
// build: gcc -O2 $SRC -o $OUT
// calls: main > a 100
// calls: a > b 100
// calls: main > after 100
// depth: 40
#include <setjmp.h>
#include "case.h"
static jmp_buf top;
KEEP void b(void) { longjmp(top, 1); }
KEEP void a(void) { b(); sink++; }
KEEP void after(void) { sink++; }
int main(void)
{
	for (volatile int i = 0; i < 100; i++) {
		if (!setjmp(top))
			a();
		after();
	}
	return 0;
}
