// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: ladder PAGES snapshot|drain|kernel|stopped|after-kernel|after-user RUNGS
 *
 * Traces two threads of a child, each into its own ring. The second sleeps, and the first jumps
 * down the last RUNGS rungs of a ladder and crashes. Prints, for the first, its id and the ring's
 * head, and saves the ring itself in the file "ring".
 *
 * In the "after" modes, the second thread's ring was first written by an event that is now closed.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE 4096L
#define RUNG_SIZE 3

struct ring {
	volatile struct perf_event_mmap_page *control;
	void *bytes;
	int fd;
};

static volatile struct {
	pid_t sleeper;
	int sleeper_is_traced;
} * shared;

/* Stops the process with kill(), and then jumps to @rung. */
void stop_and_jump(pid_t pid, int signal, const char *rung);
extern const char ladder_end[];
asm("stop_and_jump: mov $62, %eax; syscall; jmp *%rdx\n"
    ".rept 2000\n jmp 1f; nop; 1:\n .endr\n"
    "ladder_end: ud2");

static void *sleeper(void *unused)
{
	shared->sleeper = gettid();
	for (;;)
		usleep(1000);
	return unused;
}

static void child(long rungs)
{
	pthread_t thread;

	pthread_create(&thread, NULL, sleeper, NULL);
	while (!shared->sleeper_is_traced)
		usleep(1000);
	stop_and_jump(getpid(), SIGSTOP, ladder_end - rungs * RUNG_SIZE);
}

static int open_event(pid_t thread, struct perf_event_attr attr)
{
	int fd;

	attr.size = sizeof(attr);
	fd = (int)syscall(SYS_perf_event_open, &attr, thread, -1, -1, 0);
	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

static int open_bts(pid_t thread, bool with_kernel)
{
	FILE *type = fopen("/sys/bus/event_source/devices/intel_bts/type", "r");
	char line[16];

	if (!type || !fgets(line, sizeof(line), type))
		err(1, "intel_bts");
	fclose(type);
	return open_event(thread, (struct perf_event_attr){ .type = strtoul(line, NULL, 10),
							    .exclude_kernel = !with_kernel });
}

static void *map(int fd, long size, int protection, long offset)
{
	void *bytes = mmap(NULL, size, protection, MAP_SHARED, fd, offset);

	if (bytes == MAP_FAILED)
		err(1, "mmap");
	return bytes;
}

/* Maps all but the trace itself. */
static struct ring map_control(int fd, long size)
{
	struct ring ring = { map(fd, 2 * PAGE, PROT_READ | PROT_WRITE, 0), .fd = fd };

	ring.control->aux_offset = 2 * PAGE;
	ring.control->aux_size = size;
	return ring;
}

static struct ring trace(pid_t thread, long size, const char *mode)
{
	struct ring ring = map_control(open_bts(thread, !strcmp(mode, "kernel")), size);
	int protection = strcmp(mode, "drain") ? PROT_READ : PROT_READ | PROT_WRITE;

	ring.bytes = map(ring.fd, size, protection, 2 * PAGE);
	return ring;
}

static int open_bts_into(const struct ring *ring, pid_t thread, bool with_kernel)
{
	int fd = open_bts(thread, with_kernel);

	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
		err(1, "PERF_EVENT_IOC_SET_OUTPUT");
	return fd;
}

/* A dummy event keeps the ring mapped while one trace event takes the place of another. */
static struct ring trace_after_another(pid_t thread, long size, bool first_has_kernel)
{
	struct perf_event_attr dummy = { .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_DUMMY };
	struct ring ring = map_control(open_event(thread, dummy), size);
	int first = open_bts_into(&ring, thread, first_has_kernel);
	void *firsts_mapping = map(first, size, PROT_READ, 2 * PAGE);

	ring.bytes = map(ring.fd, size, PROT_READ, 2 * PAGE);
	while (!ring.control->aux_head)
		usleep(1000);
	munmap(firsts_mapping, size);
	close(first);
	open_bts_into(&ring, thread, false);
	return ring;
}

static void trace_sleeper(long size, const char *mode)
{
	struct ring ring;

	while (!shared->sleeper)
		usleep(1000);
	if (strstr(mode, "after-"))
		ring = trace_after_another(shared->sleeper, size, !strcmp(mode, "after-kernel"));
	else
		ring = trace(shared->sleeper, size, strcmp(mode, "kernel") ? "snapshot" : mode);
	while (!ring.control->aux_head)
		usleep(1000);
	shared->sleeper_is_traced = 1;
}

/* Leaves a trace of the stopped process that ends before the crash. */
static void trace_a_little(pid_t pid, struct ring *ring)
{
	int status;

	ptrace(PTRACE_SEIZE, pid, 0, 0);
	waitpid(pid, &status, 0);
	ptrace(PTRACE_SINGLESTEP, pid, 0, 0);
	waitpid(pid, &status, 0);
	ptrace(PTRACE_SINGLESTEP, pid, 0, 0);
	waitpid(pid, &status, 0);
	ioctl(ring->fd, PERF_EVENT_IOC_DISABLE, 0);
	ptrace(PTRACE_DETACH, pid, 0, 0);
}

int main(int argc, char **argv)
{
	struct ring ring;
	FILE *saved;
	int status;
	long size;
	pid_t pid;

	if (argc != 4)
		return 2;
	size = strtol(argv[1], NULL, 0) * PAGE;
	shared = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid = fork();
	if (!pid)
		child(strtol(argv[3], NULL, 0));

	trace_sleeper(size, argv[2]);
	waitpid(pid, &status, WUNTRACED);
	ring = trace(pid, size, argv[2]);
	if (!strcmp(argv[2], "stopped"))
		trace_a_little(pid, &ring);
	kill(pid, SIGCONT);
	while (!waitpid(pid, &status, WNOHANG)) {
		ring.control->aux_tail = ring.control->aux_head;
		usleep(1000);
	}

	printf("%d %llu\n", pid, ring.control->aux_head);
	saved = fopen("ring", "w");
	return !WCOREDUMP(status) || !saved || fwrite(ring.bytes, size, 1, saved) != 1 ||
	       fclose(saved);
}
