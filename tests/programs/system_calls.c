// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes the system calls that its argument names. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold_one;
static volatile long counter;
static jmp_buf *landing;
static int ends[2];
static ucontext_t contexts[2];

APART static void paths(void)
{
	static char long_path[3001];
	char secret[] = { 'S' ^ 1, 'E' ^ 1, 'C' ^ 1, 'R' ^ 1, 'E' ^ 1, 'T' ^ 1, '!' ^ 1, '!' ^ 1 };
	int fd = open("a \xff\n'file", O_CREAT | O_WRONLY, 0600);
	long word;

	for (size_t i = 0; i < sizeof(secret); i++)
		secret[i] ^= 1;
	memcpy(&word, secret, sizeof(word));
	syscall(SYS_write, fd, secret, sizeof(secret), word, word, word);
	rename("a \xff\n'file", "renamed");
	syscall(SYS_rename, 1, "second");
	syscall(SYS_chdir, 1);
	syscall(SYS_rmdir, memset(long_path, 'x', sizeof(long_path) - 1));
	syscall(9999, 0L, 0L, 0L, 0L, 0L, 0L);
}

/* Calls whose arguments depend on an operation, with other data in the rest of the registers. */
APART static void variadic(void)
{
	const long left = 0x4141414141414141;
	static int futex;
	char name[16];

	syscall(SYS_futex, &futex, FUTEX_WAKE_PRIVATE, 1L, left, left, left);
	syscall(SYS_futex, &futex, FUTEX_WAIT, 1L, 0L, left, left);
	syscall(SYS_futex, &futex, FUTEX_WAIT_BITSET, 1L, 0L, left, 7L);
	syscall(SYS_fcntl, 1L, F_GETFL, left);
	syscall(SYS_fcntl, 1L, F_SETFD, 1L);
	syscall(SYS_openat, 5L, "/", O_RDONLY, left);
	syscall(SYS_openat, 5L, "/", O_CREAT, 0600L);
	syscall(SYS_prctl, PR_GET_NAME, name, left, left, left);
	syscall(SYS_mremap, 1L, 1L, 1L, 0L, left);
}

APART static void spin(long rounds)
{
	for (long i = 0; i < rounds; i++)
		counter++;
}

APART static void wait_for_disk(void)
{
	usleep(100000);
}

APART static void request(int number)
{
	spin(number == 1 ? 200000 : 10);
	if (number == 3)
		wait_for_disk();
	if (number >= 3 && !access("missing", F_OK))
		abort();
}

APART static void *transfer(void *forwards)
{
	pthread_mutex_lock(forwards ? &first : &second);
	pthread_barrier_wait(&both_hold_one);
	pthread_mutex_lock(forwards ? &second : &first); /* the deadlock */
	return NULL;
}

static void *finish_at_once(void *unused)
{
	return unused;
}

APART static void deadlock(void)
{
	pthread_t threads[2];

	pthread_create(threads, NULL, finish_at_once, NULL);
	pthread_join(threads[0], NULL);
	pthread_barrier_init(&both_hold_one, NULL, 2);
	for (long i = 0; i < 2; i++)
		pthread_create(threads + i, NULL, transfer, (void *)i);
	printf("%d %p %p\n", getpid(), (void *)&first, (void *)&second);
	fflush(stdout);
	pause();
}

APART static void on_alarm(int signal)
{
	if (write(ends[1], &signal, 1) != 1)
		abort();
}

APART static int interrupted(int flags)
{
	struct sigaction action = { .sa_handler = on_alarm, .sa_flags = flags };
	char byte;

	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 200000 }, NULL);
	return (int)read(ends[0], &byte, 1);
}

APART static void after_jump(void)
{
	getppid();
}

/* The jump could land in any of the levels, until their returns tell. */
APART static void level(int depth)
{
	jmp_buf here;

	if (depth == 2)
		landing = &here;
	if (setjmp(here))
		after_jump();
	else if (depth < 5)
		level(depth + 1);
	else
		longjmp(*landing, 1);
	landing = NULL;
}

APART static void newer(void)
{
	swapcontext(&contexts[1], &contexts[0]);
}

/* Its loop runs while the calls of a newer coroutine are open. */
APART static void older(void)
{
	static char stack[1 << 16];

	getcontext(&contexts[1]);
	contexts[1].uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	contexts[1].uc_link = &contexts[0];
	makecontext(&contexts[1], newer, 0);
	swapcontext(&contexts[0], &contexts[1]);
	for (long i = 0; i < 200000; i++)
		counter++;
	swapcontext(&contexts[0], &contexts[1]);
}

int main(int argc, char **argv)
{
	const char *what = argv[1];

	if (!strcmp(what, "paths"))
		paths();
	else if (!strcmp(what, "variadic"))
		variadic();
	else if (!strcmp(what, "deadlock"))
		deadlock();
	else if (!strcmp(what, "coroutines"))
		older();
	else if (!strcmp(what, "jump"))
		level(0);
	else if (!strcmp(what, "interrupted"))
		return pipe(ends) || interrupted(SA_RESTART) != 1 || interrupted(0) != -1;
	for (int i = 0; !strcmp(what, "requests") && i < 5; i++)
		request(i);
	for (long i = 0; argc > 2 && i < atol(argv[2]); i++)
		lseek(-1, i, SEEK_SET);
	return 0;
}
