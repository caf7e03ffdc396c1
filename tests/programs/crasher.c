// SPDX-License-Identifier: GPL-2.0-or-later
/* Does some work, and then crashes in the way that its argument names. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static volatile int sink;
static int *volatile nowhere;
static void (*volatile pointer)(void);

KEEP static void work(int rounds)
{
	for (int i = 0; i < rounds; i++)
		sink += i;
}

KEEP static void null(void)
{
	*nowhere = 1; /* line of null */
}

KEEP static void wild(void (*target)(void))
{
	pointer = target;
	/* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the crash */
	pointer(); /* line of wild */
	sink++;
}

KEEP static void smash(void)
{
	((void *volatile *)__builtin_frame_address(0))[1] = (void *)0x4141414141;
} /* line of smash */

KEEP static void give_up(void)
{
	abort(); /* line of give_up */
}

KEEP static void overflow(void)
{
	volatile char room[4096];

	room[0] = 1;
	if (room[0])
		overflow(); /* line of overflow */
	sink += room[0];
}

/* With no condition, Intel PT has no packet for it. */
KEEP static void runaway(void)
{
	volatile char room[4096];

	room[0] = 1;
	runaway(); /* line of runaway */
	sink += room[0];
}

KEEP static void divide(int by)
{
	sink = sink / by; /* NOLINT(clang-analyzer-core.DivideZero): the crash */
}

static void *idle(void *unused)
{
	work(100);
	pause();
	return unused;
}

static void *doomed(void *unused)
{
	work(100);
	null();
	return unused;
}

KEEP static void crash_in_thread(void)
{
	pthread_t threads[3];

	for (int i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, i == 1 ? doomed : idle, NULL);
	pthread_join(threads[1], NULL);
}

int main(int argc, char **argv)
{
	const char *how = argc > 1 ? argv[1] : "";

	work(300000);
	if (!strcmp(how, "null"))
		null();
	if (!strcmp(how, "wild"))
		wild((void (*)(void))0x1234567);
	if (!strcmp(how, "call-zero"))
		wild(NULL);
	if (!strcmp(how, "smash"))
		smash();
	if (!strcmp(how, "abort"))
		give_up();
	if (!strcmp(how, "overflow"))
		overflow();
	if (!strcmp(how, "runaway"))
		runaway();
	if (!strcmp(how, "divide"))
		divide(0);
	if (!strcmp(how, "thread"))
		crash_in_thread();
	return 0;
}
