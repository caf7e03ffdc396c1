// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: marks faults|edges. Writes to the kernel's marker file.
 *
 * faults: two threads that take turns on one CPU, and then move to the other, fault in 100 and
 * 300 pages between each marker and the next.
 * edges: odd writes; prints what each returned.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096

static int marker;

static long mark(const char *text, size_t size)
{
	long written = write(marker, text, size);

	return written < 0 ? -errno : written;
}

static void *fault(void *count)
{
	long pages = (long)count;
	char text[32];

	for (int round = 0; round < 4; round++) {
		char *memory = mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		cpu_set_t cpus;

		CPU_ZERO(&cpus);
		CPU_SET(round / 2, &cpus);
		sched_setaffinity(0, sizeof(cpus), &cpus);
		for (long page = 0; page < pages; page++) {
			memory[page * PAGE] = 1;
			sched_yield();
		}
		mark(text, snprintf(text, sizeof(text), "%ld pages\n", pages));
	}
	return NULL;
}

static void edges(void)
{
	char text[1000];

	memset(text, 'x', sizeof(text));
	printf("%ld\n", mark(text, sizeof(text)));
	printf("%ld\n", mark("two\n\n", 5));
	printf("%ld\n", mark("", 0));
	printf("%ld\n", mark(mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1));
}

int main(int argc, char **argv)
{
	pthread_t threads[2];

	marker = open("/sys/kernel/debug/perf_marker", O_WRONLY);
	if (argc != 2 || marker < 0)
		return 1;
	if (!strcmp(argv[1], "edges")) {
		edges();
		return 0;
	}
	pthread_create(&threads[0], NULL, fault, (void *)100);
	pthread_create(&threads[1], NULL, fault, (void *)300);
	return pthread_join(threads[0], NULL) || pthread_join(threads[1], NULL);
}
