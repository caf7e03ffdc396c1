// SPDX-License-Identifier: GPL-2.0-or-later
// The stack runs out, and a handler on another stack ends the recursion.
// build: gcc -O2 -pthread $SRC -o $OUT
// calls: worker >> handler 2
// calls: worker > after 2
// flags: handler 2
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include "case.h"
static sigjmp_buf top;
static char spare[1 << 16];
LEAF(after)
KEEP void handler(int number) { siglongjmp(top, number); }
KEEP void down(volatile char *above) { volatile char here[200] = { *above }; if (sink >= 0) down(here); sink++; }
KEEP void *worker(void *unused)
{
	sigaltstack(&(stack_t){ .ss_sp = spare, .ss_size = sizeof(spare) }, 0);
	REPEAT(2) { if (!sigsetjmp(top, 1)) down(spare); after(); }
	return unused;
}
int main(void)
{
	pthread_attr_t small;
	pthread_t thread;
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK }, 0);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 16);
	pthread_create(&thread, &small, worker, 0);
	return pthread_join(thread, 0);
}
