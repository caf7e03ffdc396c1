// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/attach/exec.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

static pid_t find_thread(pid_t pid, pid_t own_tid)
{
	struct pids tids = { 0 };
	pid_t found = 0;

	proc__threads(pid, &tids);
	vector__for_each(tid, &tids)
		if (!found && proc__status(*tid).own_tid == own_tid)
			found = *tid;
	vector__free(&tids);
	return found;
}

int exec__watch(pid_t pid, pid_t own_tid)
{
	pid_t tid = find_thread(pid, own_tid);
	int status;

	if (ptrace(PTRACE_SEIZE, tid, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC) ||
	    ptrace(PTRACE_INTERRUPT, tid, 0, 0))
		return -errno;
	if (waitpid(tid, &status, __WALL) != tid || !WIFSTOPPED(status))
		return -ESRCH;
	return ptrace(PTRACE_SYSCALL, tid, 0, stop__signal(status)) ? -errno : 0;
}

static bool has_failed(pid_t tid, uint64_t attachment)
{
	struct user_regs_struct registers;

	return !ptrace(PTRACE_GETREGS, tid, 0, &registers) &&
	       registers.orig_rax == ATTACH_NO_EXEC_CALL && registers.rdi == attachment;
}

int exec__await(struct target *target, uint64_t attachment)
{
	int status;
	pid_t tid;

	/* In an exec, the thread takes the leader's id. */
	while ((tid = waitpid(-1, &status, __WALL | __WNOTHREAD)) > 0 && WIFSTOPPED(status)) {
		if (status >> 16 == PTRACE_EVENT_EXEC) {
			ptrace(PTRACE_INTERRUPT, tid, 0, 0);
			ptrace(PTRACE_CONT, tid, 0, 0);
			return vector__push(&target->threads, (struct target_thread){ .tid = tid }) ?:
				       1;
		}
		if (WSTOPSIG(status) == SYSCALL_STOP && has_failed(tid, attachment))
			return ptrace(PTRACE_DETACH, tid, 0, 0) ? -errno : 0;
		ptrace(PTRACE_SYSCALL, tid, 0, stop__signal(status));
	}
	return -ESRCH;
}
