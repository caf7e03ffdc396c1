// SPDX-License-Identifier: GPL-2.0-or-later
/* A longjmp to one of four levels. Before any return shows which, it does what argv[1] says. */
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../include/perf_db.h"

#define KEEP __attribute__((noinline))

static const char *what;
static volatile int sink;
static jmp_buf levels[4];
static int up[2], down[2], is_child;
static sem_t go, done;

static int is(const char *name)
{
	return !strcmp(what, name);
}

KEEP void leaf(void)
{
	sink++;
}

KEEP void handler(int signal)
{
	sink += signal;
}

KEEP void *stuck(void *unused)
{
	sem_post(&done);
	pause();
	return unused;
}

KEEP void *busy(void *unused)
{
	sem_wait(&go);
	for (int i = 0; i < 200000; i++)
		sink++;
	sem_post(&done);
	return unused;
}

static void pass_byte(int to, int from)
{
	char byte = 0;

	if ((to >= 0 && write(to, &byte, 1) != 1) || (from >= 0 && read(from, &byte, 1) != 1))
		_exit(1);
}

KEEP void between(void)
{
	leaf();
	if (is("lazy"))
		sink += getppid();
	if (is("signal"))
		raise(SIGUSR1);
	if (is("mmap"))
		sink += mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANON, -1, 0) != 0;
	if (is("mark"))
		perf_db_mark("between");
	if ((is("fork") || is("exec")) && !fork()) {
		leaf();
		if (is("exec"))
			execl("/bin/true", "true", NULL);
		_exit(0);
	}
	if (is("fork") || is("exec"))
		wait(NULL);
	if (is("both"))
		pass_byte(is_child ? up[1] : down[1], is_child ? down[0] : up[0]);
	if (is("busy")) {
		sem_post(&go);
		sem_wait(&done);
	}
	leaf();
}

KEEP void level(int n)
{
	if (setjmp(levels[n])) {
		between();
		sink++;
		return;
	}
	if (n == 3)
		longjmp(levels[1], 1);
	level(n + 1);
	sink++;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	what = argv[argc - 1];
	signal(SIGUSR1, handler);
	if (pipe(up) || pipe(down) || sem_init(&go, 0, 0) || sem_init(&done, 0, 0))
		return 1;
	if (is("busy") || is("blocked"))
		pthread_create(&thread, NULL, is("busy") ? busy : stuck, NULL);
	if (is("blocked"))
		return sem_wait(&done) || usleep(300000);
	if (is("both") && !fork()) {
		is_child = 1;
		pass_byte(-1, down[0]);
	}
	level(0);
	if (is("both") && !is_child) {
		pass_byte(down[1], -1);
		wait(NULL);
	}
	return 0;
}
