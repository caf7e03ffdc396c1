// SPDX-License-Identifier: GPL-2.0-or-later
// The handler mends a fault, and the instruction runs again: it may be its function's first.
// build: gcc -O2 -fcf-protection=none $SRC -o $OUT
// calls: main > touch 5
// calls: touch > handler 5
// calls: main > after 5
// flags: touch 0
#include <signal.h>
#include <sys/mman.h>
#include "case.h"
static char page[4096] __attribute__((aligned(4096)));
LEAF(after)
KEEP void handler(int number) { mprotect(page, sizeof(page), PROT_READ | PROT_WRITE); sink += number; }
KEEP void touch(volatile char *at) { *at = 1; }
int main(void)
{
	signal(SIGSEGV, handler);
	REPEAT(5) { mprotect(page, sizeof(page), PROT_NONE); touch(page); after(); }
	return 0;
}
