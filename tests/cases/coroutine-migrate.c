// SPDX-License-Identifier: GPL-2.0-or-later
// A coroutine starts on one thread and goes on on another.
// build: gcc -O2 -pthread $SRC -o $OUT
// calls: - >> body 1
// calls: body > work 4
// calls: worker > after 4
#include <pthread.h>
#include "case.h"
#include "switch.h"
static void *outer, *inner;
LEAF(work)
LEAF(after)
KEEP void body(void) { for (;;) { work(); switch_stack(&inner, outer); } }
KEEP void *worker(void *unused) { switch_stack(&outer, inner); after(); return unused; }
int main(void)
{
	pthread_t thread;
	inner = new_stack(body);
	REPEAT(4) { pthread_create(&thread, 0, worker, 0); pthread_join(thread, 0); }
	return 0;
}
