// SPDX-License-Identifier: GPL-2.0-or-later
/* The first argument names a way of calling functions that the tests watch. */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

static volatile long sink;
static sigjmp_buf escape;

APART void outside(void)
{
	for (int i = 0; i < 20; i++)
		sink++;
}

APART long leaf(long n)
{
	sink++;
	return 2 * n;
}

APART long work(long n)
{
	return leaf(n) + 1;
}

APART long hop(long n)
{
	return work(n + 100);
}

APART long descend(long n)
{
	long sum = n ? descend(n - 1) + n : 0;

	sink++;
	return sum;
}

/* Its loop begins at its first instruction. */
long count_down(long n);
__asm__(".text; .globl count_down; .type count_down, @function\n"
	"count_down: dec %rdi; jnz count_down; mov $7, %eax; ret\n"
	".size count_down, . - count_down");

APART long flee(long n)
{
	if (leaf(n) % 4)
		siglongjmp(escape, 1);
	return n;
}

APART long split(long n)
{
	return fork() ? leaf(n) + 1 : -leaf(n);
}

APART long request(long n, const char *key, long delay)
{
	if (delay)
		usleep(delay);
	for (long i = 0; i < (delay ? 100000 : 3); i++)
		leaf(i);
	return n + *key;
}

static void *call_all(void *count)
{
	for (long i = 0; i < (long)count; i++) {
		outside();
		sink += work(i);
	}
	return NULL;
}

static void on_tick(int number)
{
	sink += number;
}

static void shapes(void)
{
	long (*volatile indirect)(long) = work;

	printf("%ld\n", hop(1) + indirect(2) + descend(3) + count_down(5));
	for (volatile long i = 0; i < 4; i++) {
		if (!sigsetjmp(escape, 0))
			flee(i);
		outside();
	}
}

static void threads(void)
{
	pthread_t made[3];

	for (int i = 0; i < 3; i++)
		pthread_create(&made[i], NULL, call_all, (void *)100);
	for (int i = 0; i < 3; i++)
		pthread_join(made[i], NULL);
}

static void children(char *program)
{
	if (split(5) < 0) {
		call_all((void *)2);
		execl(program, program, "plain", "3", NULL);
	}
	wait(NULL);
}

static void signals(long count)
{
	signal(SIGALRM, on_tick);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 50 }, { 0, 50 } }, NULL);
	call_all((void *)count);
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
}

static void plugins(const char *path)
{
	for (long i = 0; i < 3; i++) {
		void *library = dlopen(path, RTLD_NOW);

		((long (*)(long))dlsym(library, "in_plugin"))(i);
		dlclose(library);
	}
}

APART long take(const char *text)
{
	return !text;
}

static void strings(void)
{
	char *page = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *volatile end = page + 4096;

	memset(page, 'x', 4096);
	mprotect(end, 4096, PROT_NONE);
	sink += take(NULL) + take(end) + take((char *)-1) + take(end - 3) + take(page);
	end[-1] = '\0';
	sink += take(end - 256) + take(end - 1) + take("123") + take("\xff\033[0m\"");
	sink += strlen(end - 4);
}

struct pair {
	double real;
	long whole;
};

struct large {
	long words[3];
};

APART struct large mixed(signed char a, double b, unsigned int c, struct pair d, struct large e,
			 const char *f, int g, short h, void *i, long double j, long k)
{
	return (struct large){ { a + b + c + d.whole + e.words[0], *f + g + h, !i + j + k } };
}

APART int narrow(int n)
{
	return -n;
}

static __attribute__((noinline)) long cloned(long unused, long constant, long n, const char *text)
{
	sink += *text;
	return constant * n + sink % 1;
}

static void prototypes(void)
{
	sink += mixed(-1, 2, -3, (struct pair){ 4, 5 }, (struct large){ { 6 } }, "seven", -8, -9,
		      (void *)10, 11, 12)
			.words[0];
	sink += narrow(-5) + narrow(6);
	for (sink = 3; sink < 100;)
		sink += cloned(sink, 7, sink, "a") + cloned(0, 7, sink + 1, "a");
}

static void serve(long count)
{
	for (long i = 0; i < count; i++)
		request(i, i % 20000 == 5000 ? "slow" : "quick", i % 20000 == 5000 ? 600000 : 0);
}

#define TASKS 3

/* The scheduler's context is the last. */
static ucontext_t contexts[TASKS + 1];

APART void pass_on(long task)
{
	swapcontext(&contexts[task], &contexts[task + 1]);
	sink++;
}

APART long slow_work(long task)
{
	pass_on(task);
	leaf(task);
	pass_on(task);
	return work(task);
}

static void run_task(int task)
{
	slow_work(task);
	for (;;) {
		outside();
		pass_on(task);
	}
}

static void *run_round(void *unused)
{
	swapcontext(&contexts[TASKS], &contexts[0]);
	return unused;
}

/* Each task wakes the next, on a higher or a lower stack. Another thread runs each round. */
static void coroutines(long delay)
{
	static char stacks[TASKS][1 << 16];
	pthread_t thread;

	for (int i = 0; i < TASKS; i++) {
		getcontext(&contexts[i]);
		contexts[i].uc_stack = (stack_t){ stacks[(i + 1) % TASKS], 0, sizeof(stacks[i]) };
		makecontext(&contexts[i], (void (*)(void))run_task, 1, i);
	}
	run_round(NULL);
	usleep(delay);
	pthread_create(&thread, NULL, run_round, NULL);
	pthread_join(thread, NULL);
	run_round(NULL);
	run_round(NULL);
}

int main(int argc, char **argv)
{
	const char *way = argv[1];
	long count = argc > 2 ? atol(argv[2]) : 0;

	if (!strcmp(way, "plain"))
		call_all((void *)count);
	else if (!strcmp(way, "shapes"))
		shapes();
	else if (!strcmp(way, "threads"))
		threads();
	else if (!strcmp(way, "children"))
		children(argv[0]);
	else if (!strcmp(way, "signals"))
		signals(count);
	else if (!strcmp(way, "plugins"))
		plugins(argv[2]);
	else if (!strcmp(way, "strings"))
		strings();
	else if (!strcmp(way, "prototypes"))
		prototypes();
	else if (!strcmp(way, "coroutines"))
		coroutines(count);
	else if (!strcmp(way, "deep"))
		descend(count);
	else
		serve(count);
	return 0;
}
