// SPDX-License-Identifier: GPL-2.0-or-later
// build: gcc -O2 -pthread $SRC -o $OUT
// calls: - >> worker 4
// calls: worker > step 4000
// calls: main > after 1
#include <pthread.h>
#include <sched.h>
#include "case.h"
KEEP void step(int i) { if (i % 100 == 0) sched_yield(); sink++; }
KEEP void after(void) { sink++; }
KEEP void *worker(void *unused) { for (int i = 0; i < 1000; i++) step(i); return unused; }
int main(void)
{
	pthread_t threads[4];
	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], 0, worker, 0);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], 0);
	after();
	return 0;
}
