// SPDX-License-Identifier: GPL-2.0-or-later
// A thread other than the first forks, and its child has that thread's stack.
// build: gcc -O2 -pthread $SRC -o $OUT
// calls: worker > in_child 1
// calls: worker > in_parent 1
// calls: main > after 1
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
#include "case.h"
LEAF(in_child)
LEAF(in_parent)
LEAF(after)
KEEP void *worker(void *unused)
{
	if (!fork()) { in_child(); _exit(0); }
	wait(0);
	in_parent();
	return unused;
}
int main(void) { pthread_t thread; pthread_create(&thread, 0, worker, 0); pthread_join(thread, 0); after(); return 0; }
