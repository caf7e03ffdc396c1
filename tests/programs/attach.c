// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Programs to attach to: "attach CASE". Each prints "ready", runs until its standard input ends,
 * and then prints what must not depend on whether it was attached to.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))
#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define CHECK(condition) ((condition) ? 0 : printf("line %d: %m\n", __LINE__))
#define HOUR_MS 3600000

static char **arguments;
static atomic_int stopping, handled;
static int wake[2];
static pthread_t threads[32];
static size_t thread_count;

KEPT static void counted(void)
{
}

static void start(void *(*function)(void *), const char *name)
{
	pthread_create(&threads[thread_count], NULL, function, NULL);
	pthread_setname_np(threads[thread_count++], name);
}

KEPT static void wait_for_end(void)
{
	char byte;

	puts("ready");
	CHECK(!read(STDIN_FILENO, &byte, 1));
	stopping = 1;
}

static void join_all(void)
{
	while (thread_count)
		pthread_join(threads[--thread_count], NULL);
}

static void handle(int number, void (*handler)(int), int flags)
{
	sigaction(number, &(struct sigaction){ .sa_handler = handler, .sa_flags = flags }, NULL);
}

static void block(int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
}

static void *use_alternate_stack(void)
{
	stack_t stack = { malloc(1 << 16), 0, 1 << 16 };

	sigaltstack(&stack, NULL);
	return stack.ss_sp;
}

static void on_signal(int number)
{
	handled++;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

KEPT static double compute(void)
{
	double numbers[500], sum = 0;

	for (size_t i = 0; i < COUNT(numbers); i++)
		numbers[i] = sin(i * 12.9898);
	qsort(numbers, COUNT(numbers), sizeof(*numbers), compare);
	for (size_t i = 0; i < COUNT(numbers); i++)
		sum = sum * 1.01 + numbers[i];
	return sum;
}

static void *keep_computing(void *unused)
{
	void *own_stack = use_alternate_stack();
	double first = compute();
	sigset_t before = { 0 }, mask = { 0 };
	stack_t stack;

	block(SIGSEGV);
	pthread_sigmask(SIG_BLOCK, NULL, &before);
	while (!stopping) {
		CHECK(compute() == first);
		CHECK(!sigaltstack(NULL, &stack) && stack.ss_sp == own_stack && !stack.ss_flags);
		CHECK(!pthread_sigmask(SIG_BLOCK, NULL, &mask) && !memcmp(&mask, &before, 8));
	}
	printf("%a\n", first);
	return NULL;
}

static void *compute_once(void *result)
{
	*(double *)result = compute();
	return NULL;
}

static void *keep_starting_threads(void *unused)
{
	double first = compute(), result;
	pthread_t thread;

	block(SIGUSR1);
	while (!stopping) {
		CHECK(!pthread_create(&thread, NULL, compute_once, &result));
		CHECK(!pthread_join(thread, NULL) && result == first);
		CHECK(!usleep(500));
	}
	return NULL;
}

/* Each signal must arrive, and only once. */
static void *keep_signalling(void *unused)
{
	int sent = 0;

	while (!stopping) {
		pthread_kill(threads[sent++ % 2], SIGUSR1);
		while (handled < sent && !stopping)
			CHECK(!usleep(200));
		CHECK(handled <= sent);
	}
	return NULL;
}

static void *keep_forking(void *unused)
{
	for (int round = 0, status; !stopping; round++) {
		/* NOLINTNEXTLINE(clang-analyzer-unix.Vfork): it only keeps the result */
		pid_t child = round % 2 ? vfork() : fork();

		if (!child && round % 4 < 2)
			execl("/bin/true", "true", NULL);
		if (!child)
			_exit(0);
		CHECK(waitpid(child, &status, 0) == child && !status);
		CHECK(!usleep(10000));
	}
	return NULL;
}

static void busy(void)
{
	handle(SIGUSR1, on_signal, SA_ONSTACK);
	start(keep_computing, "compute");
	start(keep_computing, "compute");
	start(keep_starting_threads, "start");
	start(keep_signalling, "signal");
	start(keep_forking, "fork");
	wait_for_end();
}

static int semaphores;
static sem_t semaphore;
static pthread_mutex_t inheriting;

#define WAITER(name, condition)                   \
	KEPT static void *in_##name(void *unused) \
	{                                         \
		CHECK(condition);                 \
		return NULL;                      \
	}

static int wait_in_select(void)
{
	fd_set set = { 0 };

	FD_SET(wake[0], &set);
	return select(wake[0] + 1, &set, NULL, NULL, &(struct timeval){ 3600, 0 });
}

static int wait_in_epoll(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	int fd = epoll_create1(0);

	epoll_ctl(fd, EPOLL_CTL_ADD, wake[0], &event);
	return epoll_wait(fd, &event, 1, HOUR_MS);
}

static sigset_t only(int number, int or_all_but)
{
	sigset_t set;

	(or_all_but ? sigfillset : sigemptyset)(&set);
	(or_all_but ? sigdelset : sigaddset)(&set, number);
	return set;
}

static sigset_t just_usr2, all_but_usr1;

WAITER(read, !read(wake[0], &(char){ 0 }, 1))
WAITER(poll, poll(&(struct pollfd){ wake[0], POLLIN, 0 }, 1, HOUR_MS) == 1)
WAITER(select, wait_in_select() == 1)
WAITER(epoll, wait_in_epoll() == 1)
WAITER(sem_wait, !sem_timedwait(&semaphore, &(struct timespec){ time(NULL) + 3600, 0 }))
WAITER(semop, !semop(semaphores, &(struct sembuf){ 0, -1, 0 }, 1))
WAITER(mutex, !pthread_mutex_lock(&inheriting))
WAITER(sigwait, sigwaitinfo(&just_usr2, NULL) == SIGUSR2)
WAITER(sigsuspend, sigsuspend(&all_but_usr1) && errno == EINTR && handled == 1)

static void blocked(void)
{
	pthread_mutexattr_t attributes;

	pipe(wake);
	sem_init(&semaphore, 0, 0);
	semaphores = semget(IPC_PRIVATE, 1, 0600);
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&inheriting, &attributes);
	pthread_mutex_lock(&inheriting);
	handle(SIGUSR1, on_signal, 0);
	block(SIGUSR1);
	block(SIGUSR2);
	just_usr2 = only(SIGUSR2, 0);
	all_but_usr1 = only(SIGUSR1, 1);
	start(in_read, "read");
	start(in_poll, "poll");
	start(in_select, "pselect6");
	start(in_epoll, "epoll_wait");
	start(in_sem_wait, "futex");
	start(in_semop, "semtimedop");
	start(in_mutex, "futex");
	start(in_sigwait, "rt_sigtimedwait");
	start(in_sigsuspend, "rt_sigsuspend");
	wait_for_end();
	close(wake[1]);
	sem_post(&semaphore);
	semop(semaphores, &(struct sembuf){ 0, 1, 0 }, 1);
	pthread_mutex_unlock(&inheriting);
	kill(getpid(), SIGUSR1);
	kill(getpid(), SIGUSR2);
	join_all();
	semctl(semaphores, 0, IPC_RMID);
}

static void sleeping(void)
{
	struct timespec start, end;

	clock_gettime(CLOCK_MONOTONIC, &start);
	puts("ready");
	CHECK(!nanosleep(&(struct timespec){ 1, 0 }, NULL));
	clock_gettime(CLOCK_MONOTONIC, &end);
	CHECK(end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9 >= 1);
}

/* Each byte of input takes it out of the handler and into it again. */
KEPT static void wait_in_handler(int number)
{
	stack_t stack;

	puts("ready");
	stopping = read(STDIN_FILENO, &(char){ 0 }, 1) != 1;
	CHECK(!sigaltstack(NULL, &stack) && stack.ss_flags == SS_ONSTACK);
}

KEPT static void interrupted(void)
{
	kill(getpid(), SIGUSR1);
	counted();
}

static void in_handler(void)
{
	use_alternate_stack();
	handle(SIGUSR1, wait_in_handler, SA_ONSTACK);
	while (!stopping)
		interrupted();
}

KEPT static void *run_generated(void *unused)
{
	/* push %rbp; mov %rsp,%rbp; 1: pause; cmpl $0,(%rdi); je 1b; mov $7,%eax; pop %rbp; ret */
	static const char loop[] = "\x55\x48\x89\xe5\xf3\x90\x83\x3f\0\x74\xf9\xb8\7\0\0\0\x5d\xc3";
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	FILE *names = fopen(arguments[2], "w");

	fprintf(names, "%lx %zx spin\n", (long)code, sizeof(loop));
	fclose(names);
	memcpy(code, loop, sizeof(loop));
	printf("%d\n", ((int (*)(atomic_int *))code)(&stopping));
	return NULL;
}

static void generated(void)
{
	asprintf(&arguments[2], "/tmp/perf-%d.map", getpid());
	start(run_generated, "generated");
	wait_for_end();
	join_all();
	unlink(arguments[2]);
}

static pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER, journal = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold_one;

KEPT static void lock_both(pthread_mutex_t *first, pthread_mutex_t *second)
{
	pthread_mutex_lock(first);
	pthread_barrier_wait(&both_hold_one);
	pthread_mutex_lock(second);
	counted();
}

KEPT static void *transfer(void *unused)
{
	lock_both(&accounts, &journal);
	return NULL;
}

KEPT static void *audit(void *unused)
{
	lock_both(&journal, &accounts);
	return NULL;
}

static void deadlock(void)
{
	pthread_barrier_init(&both_hold_one, NULL, 2);
	start(transfer, "transfer");
	start(audit, "audit");
	wait_for_end();
	exit(0);
}

static void *count_once(void *unused)
{
	counted();
	return NULL;
}

static void forbid_mmap(void)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 9, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ COUNT(steps), steps });
}

static void live_on(void)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	counted();
	pause();
}

/* Does what each byte of input says, and answers with a line. */
KEPT static void obey(void)
{
	char order, path[4096] = "";

	puts("ready");
	while (read(STDIN_FILENO, &order, 1) == 1) {
		pid_t child = 0;

		if (order == 'c')
			counted();
		if (order == 't')
			start(count_once, "late");
		if (order == 's')
			forbid_mmap();
		if (order == 'd')
			prctl(PR_SET_DUMPABLE, 0);
		if (order == 'm')
			execl("/missing", "missing", NULL);
		if (order == 'e')
			execv("/proc/self/exe", arguments);
		if (order == 'f' && !(child = fork()))
			live_on();
		join_all();
		printf("%d\n", child);
	}
	if (readlink("/proc/self/exe", path, sizeof(path) - 1) < 0)
		abort();
	puts(path);
}

int main(int count, char **words)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = { { "busy", busy },
		      { "blocked", blocked },
		      { "sleeping", sleeping },
		      { "in_handler", in_handler },
		      { "generated", generated },
		      { "deadlock", deadlock },
		      { "obey", obey } };

	arguments = words;
	setlinebuf(stdout);
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	for (size_t i = 0; i < COUNT(cases); i++)
		if (!strcmp(words[1], cases[i].name))
			cases[i].run();
	join_all();
	return 0;
}
