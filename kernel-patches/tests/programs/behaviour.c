// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: behaviour CASE. Each case does something that a leaked or stolen trap flag would upset,
 * and prints what it saw. Afterwards the main thread calls counted() 100 times.
 */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "counted.h"

#define TRAP_FLAG 0x100

static volatile long signals, flags_in_frames;
static sigjmp_buf recovery;
static int wake_up[2];
static char *self;

static void handler(int number, siginfo_t *info, void *context)
{
	(void)info;
	signals++;
	flags_in_frames |= ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] & TRAP_FLAG;
	if (number == SIGSEGV)
		siglongjmp(recovery, 1);
	if (number == SIGALRM && write(wake_up[1], "x", 1) != 1)
		_exit(1);
}

static void handle(int number)
{
	struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART };

	sigaction(number, &action, NULL);
}

static long pushf(void)
{
	long flags;

	asm volatile("pushf; pop %0" : "=r"(flags));
	return flags & TRAP_FLAG;
}

static long pushf_after_mov_ss(void)
{
	long flags;

	asm volatile("mov %%ss, %k0; mov %k0, %%ss; pushf; pop %0" : "=r"(flags));
	return flags & TRAP_FLAG;
}

static long r11(void)
{
	long result = SYS_getpid;

	asm volatile("syscall; mov %%r11, %0" : "+a"(result) : : "rcx", "r11");
	return result & TRAP_FLAG;
}

static long own_trap_flag(void)
{
	handle(SIGTRAP);
	asm volatile("pushf; orw $0x100, (%%rsp); popf; nop; nop; nop;"
		     "pushf; andw $~0x100, (%%rsp); popf" ::
			     : "cc", "memory");
	return 0;
}

static long breakpoint(void)
{
	handle(SIGTRAP);
	asm volatile("int3" ::: "memory");
	return 0;
}

static long null_call(void)
{
	handle(SIGSEGV);
	if (!sigsetjmp(recovery, 1))
		asm volatile("call *%0" : : "r"(0L));
	return 0;
}

static long raised_signals(void)
{
	handle(SIGUSR1);
	for (int i = 0; i < 10; i++)
		raise(SIGUSR1);
	return 0;
}

static long timer_signals(void)
{
	struct itimerval soon = { .it_value.tv_usec = 20000 };
	char bytes[2];

	handle(SIGALRM);
	if (pipe(wake_up))
		return -1;
	setitimer(ITIMER_REAL, &soon, NULL);
	while (!signals)
		;
	setitimer(ITIMER_REAL, &soon, NULL);
	return read(wake_up[0], bytes, 1) + read(wake_up[0], bytes, 1);
}

static long forks(void)
{
	int status;

	if (!fork()) {
		call_counted(7);
		_exit(pushf() ? 1 : 42);
	}
	wait(&status);
	return WEXITSTATUS(status);
}

static void *thread(void *sum)
{
	call_counted(7);
	__atomic_add_fetch((long *)sum, 1 + pushf(), __ATOMIC_RELAXED);
	return NULL;
}

static long threads(void)
{
	pthread_t ids[4];
	long sum = 0;

	for (int i = 0; i < 4; i++)
		pthread_create(&ids[i], NULL, thread, &sum);
	for (int i = 0; i < 4; i++)
		pthread_join(ids[i], NULL);
	return sum;
}

static long execs(void)
{
	return execl(self, self, "pushf", NULL);
}

int main(int argc, char **argv)
{
#define CASE(function)              \
	{                           \
#function, function \
	}
	static const struct {
		const char *name;
		long (*run)(void);
	} cases[] = { CASE(pushf),
		      CASE(pushf_after_mov_ss),
		      CASE(r11),
		      CASE(own_trap_flag),
		      CASE(breakpoint),
		      CASE(null_call),
		      CASE(raised_signals),
		      CASE(timer_signals),
		      CASE(forks),
		      CASE(threads),
		      CASE(execs) };

	self = argv[0];
	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			long result = cases[i].run();

			printf("%ld %ld %ld\n", result, signals, flags_in_frames);
			call_counted(100);
			return 0;
		}
	}
	return 2;
}
