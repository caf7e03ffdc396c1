// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/hardware/crash_watch.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/io.h"
#include "base/proc.h"
#include "data/write/amend.h"

#define FOLLOW_ALL (PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE)

bool crash_watch__start(struct crash_watch *watch, struct child *perf)
{
	bool seized;

	waitpid(perf->pid, &perf->wait_status, WUNTRACED);
	seized = !ptrace(PTRACE_SEIZE, perf->pid, NULL, (void *)FOLLOW_ALL);
	if (!seized)
		warning("a crash will leave no %s, only the trace: ptrace: %s", watch->path,
			strerror(errno));
	kill(perf->pid, SIGCONT);
	return seized;
}

static int add_thread(struct core_image *image, pid_t tid)
{
	struct core_thread thread = { .tid = tid };

	if (ptrace(PTRACE_GETREGS, tid, NULL, &thread.registers) ||
	    ptrace(PTRACE_GETFPREGS, tid, NULL, &thread.float_registers))
		return 0;
	return vector__push(&image->threads, thread);
}

/* WNOWAIT leaves the stop pending, so that crash_watch__poll() sees it and resumes the thread. */
static bool stop_thread(pid_t tid)
{
	struct timespec pause = { .tv_nsec = 1000000 };

	if (ptrace(PTRACE_INTERRUPT, tid, NULL, NULL))
		return false;
	/* Give up after a second: a main thread that has already exited never stops. */
	for (int tries = 0; tries < 1000; tries++) {
		siginfo_t info = { 0 };

		if (waitid(P_PID, tid, &info, WSTOPPED | WEXITED | WNOWAIT | WNOHANG | __WALL))
			return false;
		if (info.si_pid)
			return true;
		nanosleep(&pause, NULL);
	}
	return false;
}

static int add_threads(struct core_image *image, const struct fatal_signal *crash)
{
	int err = add_thread(image, crash->tid);
	struct pids tids = { 0 };

	proc__threads(crash->pid, &tids);
	vector__for_each(tid, &tids)
		if (!err && *tid != crash->tid && stop_thread(*tid))
			err = add_thread(image, *tid);
	vector__free(&tids);
	return err;
}

static void add_auxv(struct core_image *image, pid_t tid)
{
	int fd = proc__open(tid, "auxv", O_RDONLY);
	ssize_t size = fd < 0 ? 0 : io__read(fd, image->auxv, sizeof(image->auxv));

	image->auxv_size = max(size, 0);
	if (fd >= 0)
		close(fd);
}

static void write_core(struct crash_watch *watch, const struct task_status *task)
{
	pid_t tid = watch->crash.tid;
	struct core_image image = { 0 };
	int memory = proc__open(tid, "mem", O_RDONLY);

	memcpy(image.name, task->name, sizeof(image.name));
	add_auxv(&image, tid);
	watch->error = (struct error){ 0 };
	watch->err = add_threads(&image, &watch->crash) ?: core_image__read_segments(&image, tid);
	if (image.threads.count)
		watch->crash.ip = image.threads.items[0].registers.rip;
	if (!watch->err)
		watch->err = core_file__write(&watch->core, watch->path, &image, &watch->crash,
					      memory, &watch->error);
	core_image__free(&image);
	if (memory >= 0)
		close(memory);
}

static void on_signal(struct crash_watch *watch, pid_t perf, pid_t tid, int signal)
{
	struct task_status task;
	siginfo_t info;

	if (!signal__dumps_core(signal) || ptrace(PTRACE_GETSIGINFO, tid, NULL, &info))
		return;
	task = proc__status(tid);
	/* perf raises its workload's fatal signal again in itself, which is not a crash. */
	if (task.pid == perf || task.handled_signals >> (signal - 1) & 1)
		return;
	/* The first crash gets the core, unless the command itself crashes later. */
	if (watch->crash.signal && task.parent != perf)
		return;
	watch->crash = (struct fatal_signal){
		.signal = signal,
		.code = info.si_code,
		.pid = task.pid,
		.tid = tid,
		.address = signal__fault_address(signal, info.si_code, (uint64_t)info.si_addr),
	};
	write_core(watch, &task);
}

static void resume(struct crash_watch *watch, pid_t perf, pid_t tid, int status)
{
	int event = status >> 16, signal = WSTOPSIG(status);

	/* A job-control stop: the thread is to stay stopped until SIGCONT. */
	if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
		ptrace(PTRACE_LISTEN, tid, NULL, NULL);
		return;
	}
	if (!event)
		on_signal(watch, perf, tid, signal);
	ptrace(PTRACE_CONT, tid, NULL, (void *)(long)(event ? 0 : signal));
}

void crash_watch__poll(struct crash_watch *watch, struct child *perf)
{
	int status;
	pid_t tid;

	while ((tid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (WIFSTOPPED(status)) {
			resume(watch, perf->pid, tid, status);
		} else if (tid == perf->pid) {
			perf->exited = true;
			perf->wait_status = status;
		}
	}
}

static void note_crash(const struct fatal_signal *crash, const char *recording)
{
	int fd = open(recording, O_RDWR | O_CLOEXEC), err;
	struct crash_notes described;

	fatal_signal__describe(crash, &described);
	err = fd < 0 ? -errno : amend__add_notes(fd, described.notes, CRASH_NOTES);
	if (err)
		warning("cannot note the crash in %s: %s", recording, strerror(-err));
	if (fd >= 0)
		close(fd);
}

void crash_watch__finish(struct crash_watch *watch, const char *recording)
{
	int err = watch->err;

	if (watch->crash.signal && recording) {
		note_crash(&watch->crash, recording);
		if (!err)
			err = core_file__finish(&watch->core, watch->path, recording,
						&watch->error);
		core_file__report(&watch->crash, watch->path, recording,
				  err ? error__message(&watch->error, err) : NULL);
	}
	core_file__discard(&watch->core);
}
