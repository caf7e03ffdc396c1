// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Burns CPU time on demand. Each line of input is a letter and milliseconds; a
 * line of output says when that is done. "a" and "b" choose a function, "k" the
 * kernel, "t" a new thread, and "f" a child process.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SPINNER(name)                                       \
	static __attribute__((noipa)) void name(void)       \
	{                                                   \
		for (volatile int i = 0; i < 300000; i++) { \
		}                                           \
	}

SPINNER(spin_a)
SPINNER(spin_b)
SPINNER(spin_in_thread)
SPINNER(spin_in_child)

static long milliseconds;

static void spin_in_kernel(void)
{
	static char bytes[1 << 18];

	if (getrandom(bytes, sizeof(bytes), 0) < 0)
		abort();
}

static long cpu_microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void *burn(void *spin)
{
	for (long end = cpu_microseconds() + milliseconds * 1000; cpu_microseconds() < end;)
		((void (*)(void))spin)();
	return NULL;
}

int main(void)
{
	char line[64];

	while (fgets(line, sizeof(line), stdin)) {
		pthread_t thread;

		milliseconds = strtol(line + 1, NULL, 10);
		if (*line == 't') {
			pthread_create(&thread, NULL, burn, spin_in_thread);
			pthread_join(thread, NULL);
		} else if (*line != 'f') {
			burn(*line == 'a' ? spin_a : *line == 'b' ? spin_b : spin_in_kernel);
		} else if (!fork()) {
			burn(spin_in_child);
			_exit(0);
		}
		wait(NULL);
		puts("done");
		fflush(stdout);
	}
	return 0;
}
