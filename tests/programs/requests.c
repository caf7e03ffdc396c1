// SPDX-License-Identifier: GPL-2.0-or-later
/* Two threads and a child process serve requests, of which one is slow. */
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../include/perf_db.h"

static volatile long sink;

static void lib_copy(int size)
{
	for (int i = 0; i < size; i++)
		sink++;
}

static void on_match(void)
{
	sink++;
}

static void lib_search(void)
{
	lib_copy(2);
	on_match();
}

static void rehash(int depth)
{
	lib_copy(500);
	sched_yield();
	if (depth)
		rehash(depth - 1);
}

static void request(int number)
{
	lib_copy(number % 5);
	lib_search();
	if (number == 77) {
		perf_db_mark("slow");
		rehash(3);
	}
}

static void *work(void *unused)
{
	pthread_setname_np(pthread_self(), "worker");
	for (int i = 100; i < 150; i++) {
		request(i);
		sched_yield();
	}
	return unused;
}

int main(void)
{
	pthread_t thread;

	perf_db_mark("start");
	if (!fork())
		execl("/bin/true", "true", NULL);
	pthread_create(&thread, NULL, work, NULL);
	for (int i = 0; i < 100; i++)
		request(i);
	pthread_join(thread, NULL);
	wait(NULL);
	return 0;
}
