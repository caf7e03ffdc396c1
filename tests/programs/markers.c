// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes markers, in the way that its argument names. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../include/perf_db.h"

#define PAGE 4096L

void library_mark(void) __attribute__((weak));

static cpu_set_t allowed;

static void fault_pages(long count)
{
	char *pages = mmap(NULL, count * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, count * PAGE, MADV_NOHUGEPAGE);
	for (long i = 0; i < count; i++)
		pages[i * PAGE] = 1;
}

static void move_to_next_cpu(void)
{
	int cpu = sched_getcpu();
	cpu_set_t one;

	do
		cpu = (cpu + 1) % CPU_SETSIZE;
	while (!CPU_ISSET(cpu, &allowed));
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	sched_setaffinity(0, sizeof(one), &one);
}

/* A marker's text is the number of pages that were faulted in since the one before. */
static void *fault_and_move(void *unused)
{
	perf_db_mark("start");
	fault_pages(100);
	move_to_next_cpu();
	fault_pages(200);
	perf_db_mark("300");
	fault_pages(500);
	move_to_next_cpu();
	perf_db_mark("500");
	perf_db_mark("0");
	return unused;
}

static void in_every_kind_of_task(void)
{
	pthread_t threads[2];
	pid_t child;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	child = fork();
	for (int i = 0; child && i < 2; i++)
		pthread_create(&threads[i], NULL, fault_and_move, NULL);
	fault_and_move(NULL);
	for (int i = 0; child && i < 2; i++)
		pthread_join(threads[i], NULL);
	wait(NULL);
}

/* Each turn is two instructions and, but for the last, one taken branch. */
static __attribute__((noinline)) void count_down(long turns)
{
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
	perf_db_mark("counted");
}

static void odd_texts(void)
{
	static char text[20000];

	memset(text, 'x', sizeof(text) - 1);
	perf_db_mark(text);
	perf_db_mark(text + sizeof(text) - 4000);
	perf_db_mark("line\n");
	perf_db_mark("two\nlines\n\n");
	perf_db_mark("");
	perf_db_mark("'; DROP TABLE samples; -- \xff \xc3\xa9");
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "tasks"))
		in_every_kind_of_task();
	if (!strcmp(argv[1], "texts"))
		odd_texts();
	for (long turns = 1000; !strcmp(argv[1], "count") && turns <= 3000; turns += 1000)
		count_down(turns);
	if (!strcmp(argv[1], "library"))
		library_mark();
	if (!strcmp(argv[1], "plugin") && argc > 2)
		((void (*)(void))dlsym(dlopen(argv[2], RTLD_NOW), "library_mark"))();
	return 0;
}
