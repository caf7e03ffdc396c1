// SPDX-License-Identifier: GPL-2.0-or-later
// Handlers on a stack of their own, one inside another, and one that ends in a tail call.
// build: gcc -O2 $SRC -o $OUT
// calls: main > a 4
// calls: a >> outer 4
// calls: outer >> inner 4
// calls: inner > note 4
// calls: outer > note 4
// calls: a > after 4
#include <signal.h>
#include "case.h"
static char stack[1 << 16];
LEAF(note)
LEAF(after)
KEEP void inner(int number) { sink += number; note(); }
KEEP void outer(int number) { raise(SIGUSR2); note(); sink += number; }
KEEP void a(void) { raise(SIGUSR1); after(); sink++; }
int main(void)
{
	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, 0);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = outer, .sa_flags = SA_ONSTACK }, 0);
	sigaction(SIGUSR2, &(struct sigaction){ .sa_handler = inner, .sa_flags = SA_ONSTACK }, 0);
	REPEAT(4) a();
	return 0;
}
