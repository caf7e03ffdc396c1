// SPDX-License-Identifier: GPL-2.0-or-later
// A handler that never returns: its frames end with those it interrupted.
// build: gcc -O2 $SRC -o $OUT
// calls: main > a 50
// calls: a >> handler 50
// calls: main > after 50
// flags: a 2
// flags: after 0
// depth: 40
#include <setjmp.h>
#include <signal.h>
#include "case.h"
static sigjmp_buf top;
LEAF(after)
KEEP void handler(int number) { siglongjmp(top, number); }
KEEP void a(void) { raise(SIGUSR1); sink++; }
int main(void)
{
	signal(SIGUSR1, handler);
	REPEAT(50) {
		if (!sigsetjmp(top, 1))
			a();
		after();
	}
	return 0;
}
