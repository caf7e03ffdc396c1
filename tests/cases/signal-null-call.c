// SPDX-License-Identifier: GPL-2.0-or-later
// A call through a null pointer, which the program survives.
// build: gcc -O2 $SRC -o $OUT
// calls: main > a 3
// calls: a >> handler 3
// calls: main > after 3
#include <setjmp.h>
#include <signal.h>
#include "case.h"
static sigjmp_buf top;
static void (*volatile pointer)(void);
LEAF(after)
KEEP void handler(int number) { siglongjmp(top, number); }
KEEP void a(void) { pointer(); sink++; }
int main(void)
{
	signal(SIGSEGV, handler);
	REPEAT(3) { if (!sigsetjmp(top, 1)) a(); after(); }
	return 0;
}
