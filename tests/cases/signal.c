// SPDX-License-Identifier: GPL-2.0-or-later
// A handler runs under the code it interrupted, and the stack is whole afterwards.
// build: gcc -O2 $SRC -o $OUT
// calls: main > a 5
// calls: a >> handler 5
// calls: handler > note 5
// calls: a > after 5
#include <signal.h>
#include "case.h"
KEEP void note(void) { sink++; }
KEEP void after(void) { sink++; }
KEEP void handler(int number) { note(); sink += number; }
KEEP void a(void) { raise(SIGUSR1); after(); sink++; }
int main(void)
{
	signal(SIGUSR1, handler);
	for (volatile int i = 0; i < 5; i++)
		a();
	return 0;
}
