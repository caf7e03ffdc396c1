// SPDX-License-Identifier: GPL-2.0-or-later
// A system call is interrupted, and starts again after the handler.
// build: gcc -O2 $SRC -o $OUT
// calls: main > wait_for_byte 3
// calls: wait_for_byte >> handler 3
// calls: wait_for_byte > after 3
#include <signal.h>
#include <unistd.h>
#include "case.h"
static int ends[2];
LEAF(after)
KEEP void handler(int number) { sink += write(ends[1], &number, 1); }
KEEP void wait_for_byte(void) { char byte; ualarm(20000, 0); sink += read(ends[0], &byte, 1); after(); sink++; }
int main(void)
{
	signal(SIGALRM, handler);
	sink += pipe(ends);
	REPEAT(3) wait_for_byte();
	return 0;
}
