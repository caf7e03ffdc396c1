// SPDX-License-Identifier: GPL-2.0-or-later
// A child returns through, and longjmps into, frames that its parent made; and forks again.
// build: gcc -O2 $SRC -o $OUT
// calls: outer > both 3
// calls: main > jumped 1
// calls: main > after 2
#include <setjmp.h>
#include <sys/wait.h>
#include <unistd.h>
#include "case.h"
static jmp_buf top;
LEAF(both)
LEAF(jumped)
LEAF(after)
KEEP int split(void) { int child = fork(); wait(0); return !child; }
KEEP void outer(void)
{
	int grandchild = split() && split();
	both();
	if (grandchild)
		longjmp(top, 1);
}
int main(void)
{
	if (setjmp(top)) { jumped(); return 0; }
	outer();
	after();
	return 0;
}
