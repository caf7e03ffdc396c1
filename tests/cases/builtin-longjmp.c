// SPDX-License-Identifier: GPL-2.0-or-later
// The compiler's own setjmp and longjmp call nothing.
// build: gcc -O2 $SRC -o $OUT
// calls: main > a 30
// calls: a > b 30
// calls: main > after 30
#include "case.h"
static void *top[5];
LEAF(after)
KEEP void b(void) { __builtin_longjmp(top, 1); }
KEEP void a(void) { b(); sink++; }
int main(void)
{
	REPEAT(30) {
		if (!__builtin_setjmp(top))
			a();
		after();
	}
	return 0;
}
