// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Things that a program could notice about an engine. The first argument names one. Each
 * prints what it finds, which must be the same as when it runs untraced.
 */
#include <asm/prctl.h>
#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
#define PAGE 4096L
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define RUNNERS 2
#define VERSIONS 60

static _Atomic int count, version, finished_runs;
static char **arguments;

KEEP static void counted(void)
{
	count++;
}

static void real_machine(void)
{
	volatile double one = 1, seven = 7, down, up;
	volatile long double small = 0x1p-62L;
	unsigned int eax, ebx, ecx, edx;
	char path[PAGE] = "";
	struct timespec now;

	fesetround(FE_DOWNWARD);
	down = one / seven;
	fesetround(FE_UPWARD);
	up = one / seven;
	__cpuid_count(7, 0, eax, ebx, ecx, edx);
	printf("%a %a %La, features %x %x %x\n", down, up, 1 + small, ebx, ecx, edx);
	printf("vdso %d %d\n", getauxval(AT_SYSINFO_EHDR) != 0,
	       clock_gettime(CLOCK_MONOTONIC, &now));
	printf("%zd %s\n", readlink("/proc/self/exe", path, sizeof(path) - 1), path);
	printf("pidfd %d\n", syscall(SYS_pidfd_open, getpid(), 0) >= 0);
	counted();
}

static void much_memory(void)
{
	void *reserved = mmap(NULL, 1L << 40, PROT_NONE, ANONYMOUS | MAP_NORESERVE, -1, 0);
	char *striped = mmap(NULL, 40000 * PAGE, PROT_READ, ANONYMOUS, -1, 0);
	int stripes = 0;

	while (stripes < 20000 && !mprotect(striped + 2 * PAGE * stripes, PAGE, PROT_NONE))
		stripes++;
	printf("%d %d %d\n", reserved != MAP_FAILED, stripes, (long)sbrk(64 << 20) != -1);
	counted();
}

static void own_gs(void)
{
	static long table[] = { 11, 22 };
	long value, base = 0;

	syscall(SYS_arch_prctl, ARCH_SET_GS, table);
	counted();
	__asm__ volatile("mov %%gs:8, %0" : "=r"(value));
	syscall(SYS_arch_prctl, ARCH_GET_GS, &base);
	printf("%ld %d\n", value, base == (long)table);
}

static int count_in_child(void *unused)
{
	counted();
	return unused != NULL;
}

static void shared_memory(void)
{
	static char stack[1 << 16];

	/* NOLINTBEGIN(clang-analyzer-*): a child that changes its parent's memory is the point */
	if (!vfork()) {
		counted();
		_exit(0);
	}
	/* NOLINTEND(clang-analyzer-*) */
	wait(NULL);
	clone(count_in_child, stack + sizeof(stack), CLONE_VM | SIGCHLD, NULL);
	wait(NULL);
	printf("%d\n", count);
}

static void failing_execs(void)
{
	static char long_word[300000];
	char *words[] = { "echo", "the last one works", NULL };
	pid_t child;

	memset(long_word, 'x', sizeof(long_word) - 1);
	execl("/bin/true", "true", long_word, NULL);
	printf("%m\n");
	execl("/", "folder", NULL);
	printf("%m\n");
	printf("%d\n", posix_spawn(&child, "./missing", NULL, NULL, words, environ));
	counted();
	fflush(stdout);
	fexecve(open("/bin/echo", O_RDONLY | O_CLOEXEC), words, environ);
}

static void closed_descriptors(void)
{
	syscall(SYS_close_range, 3, ~0U, 0);
	for (int fd = 3; fd < 2000; fd++)
		close(fd);
	printf("%d\n", dup(0));
	if (!fork()) {
		counted();
		_exit(0);
	}
	wait(NULL);
}

/* Each thread waits for the other with no system call, unless that one is kept from running. */
static void *take_turns(void *parity)
{
	for (int turn = 0; turn < 500; turn++) {
		for (int spins = 0; count % 2 != (parity != NULL); spins++)
			if (spins > 2000)
				sched_yield();
		counted();
	}
	return NULL;
}

static void turns(void)
{
	pthread_t other;

	pthread_create(&other, NULL, take_turns, "odd");
	take_turns(NULL);
	pthread_join(other, NULL);
	printf("%d\n", count);
}

static void *run_each_version(void *code)
{
	long sum = 0;

	for (int wanted = 1; wanted <= VERSIONS; wanted++) {
		unsigned int unused;

		while (version != wanted)
			sched_yield();
		/* The CPU asks for a serializing instruction after another one has changed code. */
		__cpuid(0, unused, unused, unused, unused);
		sum = sum * 3 % 1000003 + ((int (*)(void))code)();
		counted();
		finished_runs++;
	}
	printf("%ld\n", sum);
	return NULL;
}

/* Version N is N % 5 jumps over a nop, "mov $N, %eax" and "ret". */
static void rewrite_for_others(char *writable, void *executable)
{
	pthread_t runners[RUNNERS];

	for (int i = 0; i < RUNNERS; i++)
		pthread_create(&runners[i], NULL, run_each_version, executable);
	for (int next = 1; next <= VERSIONS; next++) {
		char *at = writable;

		for (int jumps = next % 5; jumps; jumps--)
			at = mempcpy(at, "\xeb\x01\x90", 3);
		*at++ = (char)0xb8;
		*(char *)mempcpy(at, &next, sizeof(next)) = (char)0xc3;
		version = next;
		while (finished_runs != RUNNERS * next)
			sched_yield();
	}
	for (int i = 0; i < RUNNERS; i++)
		pthread_join(runners[i], NULL);
}

static void rewritten_in_place(void)
{
	char *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, ANONYMOUS, -1, 0);

	rewrite_for_others(code, code);
}

static void rewritten_through_alias(void)
{
	int fd = memfd_create("code", 0);

	if (!ftruncate(fd, PAGE))
		rewrite_for_others(mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0),
				   mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0));
}

KEEP static void first_callee(void)
{
	count++;
}

KEEP static void second_callee(void)
{
	version++;
}

static void *run_until_stopped(void *code)
{
	while (!finished_runs)
		((void (*)(void))code)();
	return NULL;
}

/* Changes the target of a jump while others run it, as a JIT does. Prints how often each ran. */
static void patched_while_running(void)
{
	static _Alignas(PAGE) char code[PAGE] = "\x90\x90\x90\xe9";
	_Atomic int *distance = (_Atomic int *)(code + 4);
	const char *callees[] = { (char *)first_callee, (char *)second_callee };
	pthread_t runners[RUNNERS];

	mprotect(code, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
	*distance = (int)(callees[0] - (code + 8));
	for (int i = 0; i < RUNNERS; i++)
		pthread_create(&runners[i], NULL, run_until_stopped, code);
	for (int next = 1; next <= 300; next++) {
		usleep(50);
		*distance = (int)(callees[next % 2] - (code + 8));
	}
	finished_runs = 1;
	for (int i = 0; i < RUNNERS; i++)
		pthread_join(runners[i], NULL);
	printf("%d %d\n", count, version);
}

/* Two ways into one jump, each of which only ever finds the same bytes there. */
static void patched_and_restored(void)
{
	static _Alignas(PAGE) char code[PAGE] = "\x90\x90\x90\xe9";
	const char *callees[] = { (char *)first_callee, (char *)second_callee };

	mprotect(code, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
	for (int i = 0; i < 9; i++) {
		*(volatile int *)(code + 4) = (int)(callees[i % 2] - (code + 8));
		((void (*)(void))(code + i % 2))();
	}
	printf("%d %d\n", count, version);
}

/* Its translation is several times the size of a small code cache. */
KEEP static void much_code(void)
{
	for (int round = 0; round < 3; round++)
		__asm__ volatile("stc; .rept 400000; jc 1f; nop; 1: cmc; .endr" ::: "cc");
}

static void *count_for_ever(void *unused)
{
	for (;;)
		counted();
	return unused;
}

static void killed_while_running(void)
{
	pthread_t other;

	pthread_create(&other, NULL, count_for_ever, NULL);
	while (count < 100000)
		sched_yield();
	raise(SIGKILL);
}

static void print_clock(void)
{
	for (int i = 0; i < 5; i++) {
		struct timespec before, after;

		usleep(20000);
		clock_gettime(CLOCK_MONOTONIC, &before);
		getppid();
		counted();
		getppid();
		clock_gettime(CLOCK_MONOTONIC, &after);
		printf("%ld%09ld %ld%09ld\n", before.tv_sec, before.tv_nsec, after.tv_sec,
		       after.tv_nsec);
	}
}

static void *count_once(void *unused)
{
	counted();
	return unused;
}

static long mapped_pages(void)
{
	FILE *statm = fopen("/proc/self/statm", "r");
	char line[128] = "";

	fgets(line, sizeof(line), statm);
	fclose(statm);
	return strtol(line, NULL, 10);
}

static void short_threads(void)
{
	long before = 0;

	for (int i = 0; i < 300; i++) {
		pthread_t thread;

		if (i == 20)
			before = mapped_pages();
		pthread_create(&thread, NULL, count_once, NULL);
		pthread_join(thread, NULL);
	}
	/* The last few threads may still be on their way out. */
	printf("grew by over 1 GiB: %d\n", (mapped_pages() - before) * PAGE > 1L << 30);
}

/* Denies one system call, or all others. */
static void install_filter(int number, int deny_the_others)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, deny_the_others, !deny_the_others),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, code }))
		abort();
}

static void without_ptrace(void)
{
	install_filter(SYS_ptrace, 0);
	execv(arguments[0], arguments);
}

static void strict_filter(void)
{
	counted();
	install_filter(SYS_exit_group, 1);
	for (int i = 0; i < 3000000; i++)
		counted();
	_exit(count == 3000001 && getppid() == -EPERM ? 0 : 1);
}

static void leave(int number)
{
	_exit(number != SIGPROF);
}

KEEP static void endless_loop(void)
{
	static volatile long rounds;

	signal(SIGPROF, leave);
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_usec = 30000 }, NULL);
	for (;; rounds++)
		__asm__ volatile(".skip 5000, 0x90; pushf; popf");
}

KEEP static int patched_answer(void)
{
	__asm__ volatile(".skip 8, 0x90");
	return 1;
}

static void patched_through_proc(void)
{
	int (*volatile answer)(void) = patched_answer;
	int fd = open("/proc/self/mem", O_RDWR);

	printf("%d\n", answer());
	printf("%zd\n", pwrite(fd, "\xb8\2\0\0\0\xc3", 6, (off_t)answer));
	printf("%d\n", answer());
	counted();
}

static void on_sent_signal(int number)
{
	version = version * 100 + number;
	counted();
}

/* The engine never lets the kernel block the signals that faults raise. */
static void blocked_fault_signals(void)
{
	sigset_t all, none;

	sigfillset(&all);
	sigemptyset(&none);
	signal(SIGTRAP, on_sent_signal);
	signal(SIGSEGV, on_sent_signal);
	sigprocmask(SIG_BLOCK, &all, NULL);
	raise(SIGTRAP);
	printf("%d\n", sigsuspend(&none));
	if (!fork()) {
		usleep(20000);
		_exit(kill(getppid(), SIGSEGV));
	}
	sigdelset(&all, SIGSEGV);
	printf("%d\n", sigsuspend(&all));
	wait(NULL);
	sigprocmask(SIG_BLOCK, NULL, &all);
	printf("%d %d %d\n", version, sigismember(&all, SIGTRAP), sigismember(&all, SIGSEGV));
}

static void check_alignment(int on)
{
	__asm__ volatile("pushf; btrl $18, (%%rsp); or %0, (%%rsp); popf" : : "r"(on << 18) : "cc");
}

static void on_unaligned(int number)
{
	check_alignment(0);
	_exit(number != SIGBUS);
}

static void unaligned_access(void)
{
	static long words[2];

	signal(SIGBUS, on_unaligned);
	counted();
	check_alignment(1);
	__asm__ volatile("incl 1(%0)" : : "r"(words) : "memory");
	abort();
}

static void legacy_fork(void)
{
	int child = 2, status = 1;

	counted();
	__asm__ volatile("int $0x80" : "+a"(child) : : "memory");
	if (child)
		wait(&status);
	_exit(child && status);
}

int main(int argc, char **argv)
{
#define CASE(name)          \
	{                   \
#name, name \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		CASE(real_machine),
		CASE(much_memory),
		CASE(own_gs),
		CASE(shared_memory),
		CASE(failing_execs),
		CASE(closed_descriptors),
		CASE(turns),
		CASE(rewritten_in_place),
		CASE(rewritten_through_alias),
		CASE(short_threads),
		CASE(without_ptrace),
		CASE(strict_filter),
		CASE(endless_loop),
		CASE(patched_while_running),
		CASE(patched_and_restored),
		CASE(much_code),
		CASE(killed_while_running),
		CASE(print_clock),
		CASE(patched_through_proc),
		CASE(blocked_fault_signals),
		CASE(unaligned_access),
		CASE(legacy_fork),
	};

	arguments = argv + 2;
	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(*cases); i++)
		if (!strcmp(argv[1], cases[i].name))
			cases[i].run();
	return 0;
}
