// SPDX-License-Identifier: GPL-2.0-or-later
/* Two threads whose calls are long enough to click, one of them an outlier. An argument crashes. */
#include <pthread.h>
#include <unistd.h>

#include "../../include/perf_db.h"

#define FUNCTION __attribute__((noipa))

static volatile int sink;

static inline __attribute__((always_inline)) void stir(int value)
{
	sink += value;
}

static FUNCTION void spin(int turns)
{
	for (int i = 0; i < turns; i++)
		stir(i); /* the hot line */
}

static FUNCTION void serve(int request)
{
	spin(request == 7 ? 20000 : 1000);
	sink++;
}

static FUNCTION void *worker(void *unused)
{
	for (int request = 0; request < 20; request++)
		serve(request);
	return unused;
}

static FUNCTION void prepare(void)
{
	spin(30000);
	sink++;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	prepare();
	perf_db_mark("prepared");
	usleep(20000);
	pthread_create(&thread, NULL, worker, NULL);
	pthread_join(thread, NULL);
	if (argv[1])
		*(volatile int *)(long)argc = 0;
	return 0;
}
