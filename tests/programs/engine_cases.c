// SPDX-License-Identifier: GPL-2.0-or-later
/* Things that programs do and an engine must follow. The first argument names one. */
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../include/perf_db.h"

#define KEEP __attribute__((noinline))
#define PAGE 4096
#define ANY_ACCESS (PROT_READ | PROT_WRITE | PROT_EXEC)

static volatile int sink, signals;
static volatile int *guarded;
static sigjmp_buf escape;
static long argument;

KEEP static void counted(void)
{
	sink++;
}

KEEP static void work(long rounds)
{
	for (long i = 0; i < rounds; i++)
		counted();
}

static void *worker(void *name)
{
	pthread_setname_np(pthread_self(), name);
	work(argument);
	return NULL;
}

static void threads(void)
{
	static const char *const names[] = { "one", "two", "three" };
	pthread_t ids[3];

	for (int i = 0; i < 3; i++)
		pthread_create(&ids[i], NULL, worker, (void *)names[i]);
	for (int i = 0; i < 3; i++)
		pthread_join(ids[i], NULL);
}

static void *exec_self(void *unused)
{
	execl("/proc/self/exe", "again", "work", "7", NULL);
	return unused;
}

static void processes(void)
{
	pthread_t id;

	for (int i = 0; i < 3; i++)
		if (!fork()) {
			work(10);
			execl("/no/such/program", "none", NULL);
			exec_self(NULL);
			_exit(1);
		}
	while (wait(NULL) > 0)
		;
	pthread_create(&id, NULL, exec_self, NULL);
	pthread_join(id, NULL);
}

static void on_signal(int number)
{
	counted();
	signals++;
	if (number == SIGSEGV)
		mprotect((void *)guarded, PAGE, PROT_READ | PROT_WRITE);
	if (number == SIGFPE || number == SIGILL)
		siglongjmp(escape, 1);
}

KEEP static void milestone(void)
{
	perf_db_mark("milestone");
}

/* The handler runs five times. */
static void faults(void)
{
	static const int numbers[] = { SIGSEGV, SIGFPE, SIGILL, SIGTRAP, SIGALRM };
	volatile int zero = 0;

	for (int i = 0; i < 5; i++)
		sigaction(numbers[i], &(struct sigaction){ .sa_handler = on_signal }, NULL);
	guarded = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	milestone();
	*guarded = 1;
	if (!sigsetjmp(escape, 1))
		asm volatile("nop; nop; xor %%edx, %%edx; divl %0" : : "r"(zero) : "eax", "edx");
	if (!sigsetjmp(escape, 1))
		asm volatile("nop; ud2");
	asm volatile("nop; int3; nop");
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 100 }, NULL);
	while (signals < 5)
		;
	milestone();
	sink++;
}

/* Writes "nop" @nops times and "ret" through one address, and calls it through another. */
static void generate(char *writable, char *executable, int nops)
{
	memset(writable, 0x90, nops);
	writable[nops] = (char)0xc3;
	((void (*)(void))executable)();
}

static void generated(void)
{
	char *code = mmap(NULL, PAGE, ANY_ACCESS, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), path[32];
	int fd = memfd_create("code", 0);
	char *writable, *executable;
	FILE *map;

	if (ftruncate(fd, PAGE))
		abort();
	writable = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	executable = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	fprintf(map, "%p 100 in_place\n%p 100 through_alias\n", code, executable);
	fclose(map);
	puts(path);
	for (long i = 0; i < argument; i++) {
		generate(code, code, 3 + i % 3);
		generate(writable, executable, 10 - i % 3);
	}
}

KEEP __attribute__((naked)) static void patched(void)
{
	asm("nop; nop; nop; nop; ret");
}

static void patch(void)
{
	patched();
	mprotect((void *)((unsigned long)patched & -PAGE), 2 * PAGE, ANY_ACCESS);
	generate((char *)patched, (char *)patched, 1);
}

static void ptwrites(void)
{
	static unsigned long table[] = { 1, 0xfedcba9876543210, 3 };
	static __thread unsigned int local = 77;
	register unsigned long high asm("r12") = -2;

	asm volatile("ptwrite %0" : : "r"(high));
	asm volatile("ptwrite %k0" : : "r"(0x500000006));
	asm volatile("ptwriteq %0" : : "m"(table[2]));
	asm volatile("ptwriteq -8(%0, %1, 8)" : : "r"(table), "r"(2L) : "memory");
	asm volatile("ptwritel %0" : : "m"(local));
	counted();
}

/* The instruction is one of AVX-512. */
static void far_return(void)
{
	asm volatile("mov %%cs, %%eax; push %%rax; lea 1f(%%rip), %%rax; push %%rax; lretq; 1:"
		     :
		     :
		     : "rax", "memory");
	puts("landed");
}

/* Works, says so, and waits for a line; until the input ends. */
static void converse(void)
{
	char line[16];

	do {
		perf_db_mark("round");
		work(argument);
		puts("ready");
		fflush(stdout);
	} while (fgets(line, sizeof(line), stdin));
}

/* Millions of blocks with no call among them, and few branches that lead back. */
KEEP static void forward(void)
{
	for (long i = 0; i < argument; i++)
		asm volatile(".rept 3000\n jmp 1f\n nop\n1:\n .endr");
}

static void marks(void)
{
	for (long i = 0; i < argument; i++) {
		perf_db_mark("again");
		counted();
	}
}

static void surroundings(char **argv)
{
	puts(argv[0]);
	for (char **variable = environ; *variable; variable++)
		puts(*variable);
	printf("next descriptor %d\n", open("/", O_RDONLY));
	for (int number = 1; number < 32; number++) {
		struct sigaction action = { 0 };
		sigset_t blocked;

		sigprocmask(SIG_BLOCK, NULL, &blocked);
		sigaction(number, NULL, &action);
		printf("%d%d ", sigismember(&blocked, number), action.sa_handler == SIG_IGN);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		{ "threads", threads },	    { "processes", processes }, { "faults", faults },
		{ "generated", generated }, { "patch", patch },		{ "ptwrites", ptwrites },
		{ "converse", converse },   { "far", far_return },	{ "marks", marks },
		{ "forward", forward },
	};
	const char *name = argc > 1 ? argv[1] : "";

	argument = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++)
		if (!strcmp(name, cases[i].name))
			cases[i].run();
	if (!strcmp(name, "work"))
		work(argument);
	if (!strcmp(name, "surroundings"))
		surroundings(argv);
	return 0;
}
