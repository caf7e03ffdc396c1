// SPDX-License-Identifier: GPL-2.0-or-later
/* Two threads with known calls: worker > outer > (inner > leaf, leaf), and a recursion in main. */
#include <pthread.h>
#include <sched.h>

#define KEEP __attribute__((noinline))

static volatile int sink;

KEEP static void leaf(void)
{
	sink++;
}

KEEP static void inner(void)
{
	for (int i = 0; i < 50; i++)
		leaf();
}

KEEP static void outer(void)
{
	inner();
	leaf();
	sched_yield();
}

KEEP static int fibonacci(int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void *worker(void *unused)
{
	for (int i = 0; i < 200; i++)
		outer();
	return unused;
}

int main(void)
{
	pthread_t threads[2];

	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, worker, NULL);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	return fibonacci(15) != 610;
}
