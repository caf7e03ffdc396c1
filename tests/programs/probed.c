// SPDX-License-Identifier: GPL-2.0-or-later
/* Functions for uprobes. Each sleeps, so that its duration has a known lower bound. */
#include <pthread.h>
#include <setjmp.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MILLISECOND 1000

static jmp_buf landing;

void leaf(void)
{
	usleep(2 * MILLISECOND);
}

void bystander(void)
{
}

void recurse(int depth)
{
	bystander();
	leaf();
	if (depth > 1)
		recurse(depth - 1);
}

static void *in_thread(void *unused)
{
	recurse(3);
	return unused;
}

void threads(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, in_thread, NULL);
	recurse(3);
	pthread_join(thread, NULL);
}

void jumper(void)
{
	longjmp(landing, 1);
}

void catcher(void)
{
	if (!setjmp(landing))
		jumper();
}

void spawner(void)
{
	if (!vfork()) { // NOLINT: the child does more than exec on purpose
		leaf(); // NOLINT
		execl("/bin/true", "true", NULL);
		_exit(1);
	}
	wait(NULL);
}

int forker(void)
{
	leaf();
	return fork();
}

int main(int argc, char **argv)
{
	const char *what = argv[argc - 1];

	if (!strcmp(what, "recursion"))
		recurse(5);
	if (!strcmp(what, "threads"))
		threads();
	if (!strcmp(what, "longjmp"))
		catcher();
	if (!strcmp(what, "vfork"))
		spawner();
	if (!strcmp(what, "fork") && forker())
		wait(NULL);
	leaf();
	return 0;
}
