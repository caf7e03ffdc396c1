// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Spins at the top of stacks that are hard to unwind, with no frame pointers.
 * With an argument it then crashes there, while a second thread waits.
 */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

static volatile long sink;
static int *volatile nowhere;
static const char *crash_in = "";
static long rounds = 30000000;

static inline __attribute__((always_inline)) void inner(void)
{
	for (long i = 0; i < rounds; i++)
		sink += i;
}

static inline __attribute__((always_inline)) void middle(void)
{
	inner();
	sink++;
}

KEEP static void spin(const char *place)
{
	middle();
	if (!strcmp(place, crash_in))
		*nowhere = 1;
}

KEEP static int compare(const void *a, const void *b)
{
	spin("qsort");
	return *(const int *)a - *(const int *)b;
}

KEEP static void handler(int number)
{
	spin("handler");
	sink += number;
}

KEEP static void realigned(size_t size)
{
	_Alignas(64) volatile char aligned[64] = { 1 };
	volatile char *more = alloca(size);

	more[0] = aligned[0];
	spin("alloca");
	sink += more[0];
}

KEEP static void tail_call(void)
{
	spin("tail");
}

KEEP static void deep(int levels)
{
	volatile char room[512] = { 0 };

	if (levels)
		deep(levels - 1);
	else
		spin("deep");
	sink += room[0];
}

KEEP static void read_clock(void)
{
	struct timespec now;

	for (long i = 0; i < rounds / 50; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

KEEP static void *wait_for_ever(void *barrier)
{
	pthread_barrier_wait(barrier);
	for (;;)
		pause();
}

int main(int argc, char **argv)
{
	int numbers[] = { 2, 1 };
	pthread_barrier_t barrier;
	pthread_t thread;

	if (argc > 1) {
		crash_in = argv[1];
		rounds = 5000;
		pthread_barrier_init(&barrier, NULL, 2);
		pthread_create(&thread, NULL, wait_for_ever, &barrier);
		pthread_barrier_wait(&barrier);
	}
	qsort(numbers, 2, sizeof(*numbers), compare);
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	realigned(100 + argc);
	tail_call();
	read_clock();
	deep(30);
	return 0;
}
