// SPDX-License-Identifier: GPL-2.0-or-later
// The handler changes where the program goes on: past the instruction that trapped.
// build: gcc -O2 $SRC -o $OUT
// calls: main > a 5
// calls: a > handler 10
// calls: a > after 5
#define _GNU_SOURCE
#include <signal.h>
#include "case.h"
LEAF(after)
KEEP void handler(int number, siginfo_t *info, void *context)
{
	if (number == SIGILL && info)
		((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] += 2;
}
KEEP void a(void) { sink++; asm volatile("ud2; int3"); after(); sink++; }
int main(void)
{
	struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO };
	sigaction(SIGILL, &action, 0);
	sigaction(SIGTRAP, &action, 0);
	REPEAT(5) a();
	return 0;
}
