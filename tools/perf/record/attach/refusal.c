// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/attach/refusal.h"

#include <fcntl.h>
#include <linux/rseq.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <unistd.h>

#define USER_CODE_SEGMENT_64 0x33
#define PTRACE_GET_USER_DISPATCH 0x4211 /* from Linux 6.4 */
#define START_IT "start it with 'perf-db record'"

enum yama_scope { YAMA_DESCENDANTS = 1, YAMA_ADMINISTRATOR, YAMA_NEVER };

/* The kernel gives the files of a process that is not dumpable to root. */
static bool is_dumpable(const struct task_status *status)
{
	struct stat file;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/mem", status->pid);
	return stat(path, &file) || file.st_uid == status->user;
}

static void explain_denial(const struct task_status *status, struct error *error)
{
	int scope = (int)proc__read_number("/proc/sys/kernel/yama/ptrace_scope", 0);

	if (status->tracer)
		error__describe(error, "%s (process %d) is tracing it; detach that first",
				proc__status(status->tracer).name, status->tracer);
	else if (scope == YAMA_NEVER)
		error__describe(
			error,
			"kernel.yama.ptrace_scope is 3, which forbids it until the next boot; " START_IT);
	else if (geteuid() && status->user != geteuid())
		error__describe(error,
				"it belongs to user %u; run perf-db as that user, or with sudo",
				status->user);
	else if (geteuid() && !is_dumpable(status))
		error__describe(
			error,
			"it has changed its user, or has turned off PR_SET_DUMPABLE; run perf-db with sudo");
	else if (geteuid() && scope >= YAMA_DESCENDANTS)
		error__describe(
			error,
			"kernel.yama.ptrace_scope is %d; run perf-db with sudo, or first run 'sudo sysctl kernel.yama.ptrace_scope=0'",
			scope);
	else
		error__describe(
			error,
			"perf-db lacks the capability CAP_SYS_PTRACE, or a security policy forbids ptrace; use sudo, or start the container with --cap-add SYS_PTRACE");
}

int refusal__explain(pid_t pid, int err, struct error *error)
{
	struct task_status status = proc__status(pid);

	if (err == -ESRCH || !status.state || status.state == 'Z')
		return error__set(error, -ESRCH, "it has exited");
	if (err == -ETIMEDOUT)
		error__describe(
			error,
			"a thread does not stop: it is frozen, waits for a disk, or is in vfork; try again later");
	else if (err == -EPERM || err == -EACCES)
		explain_denial(&status, error);
	return err;
}

int refusal__check_process(pid_t pid, struct error *error)
{
	struct task_status status = proc__status(pid);
	int memory;

	if (!status.state)
		return error__set(error, -ESRCH, "there is no such process");
	if (status.state == 'Z')
		return error__set(error, -ESRCH, "its first thread has exited");
	if (!status.has_memory)
		return error__set(
			error, -EINVAL,
			"it is a kernel thread, and the software engine sees user space only");
	if (pid == getpid())
		return error__set(error, -EINVAL, "it is this perf-db");
	/* This takes the same permission as ptrace. */
	memory = proc__open(pid, "mem", O_RDONLY);
	if (memory < 0)
		return refusal__explain(pid, memory, error);
	close(memory);
	return 0;
}

/* glibc registers every thread, but only to learn its CPU's number, and names no section. */
static bool is_in_rseq_section(const struct target *target, pid_t tid)
{
	struct __ptrace_rseq_configuration area = { 0 };
	uint64_t section = 0;

	ptrace(PTRACE_GET_RSEQ_CONFIGURATION, tid, sizeof(area), &area);
	if (area.rseq_abi_pointer)
		target__read(target, area.rseq_abi_pointer + offsetof(struct rseq, rseq_cs),
			     &section, sizeof(section));
	return section;
}

static bool dispatches_system_calls(pid_t tid)
{
	uint64_t mode_and_range[4] = { 0 };

	ptrace(PTRACE_GET_USER_DISPATCH, tid, sizeof(mode_and_range), mode_and_range);
	return mode_and_range[0];
}

/* A filter that we have too is the container's, under which the engine is known to run. */
static const char *find_obstacle(const struct target_thread *thread, const struct task_status *ours)
{
	struct task_status status = proc__status(thread->tid);

	if (thread->registers.cs != USER_CODE_SEGMENT_64)
		return "it is a 32-bit program, and the software engine runs only x86-64";
	if (status.seccomp_mode && (status.seccomp_mode != ours->seccomp_mode ||
				    status.seccomp_filters > ours->seccomp_filters))
		return "its seccomp filter could kill it for a system call of the software engine; "
		       "run perf-db inside its container, or restart it without the filter "
		       "(for systemd, SystemCallFilter and the like)";
	if (status.has_shadow_stack)
		return "it has a hardware shadow stack; " START_IT;
	if (dispatches_system_calls(thread->tid))
		return "it handles its own system calls, which the software engine cannot run under";
	return NULL;
}

int refusal__check_stopped(const struct target *target, const struct target_code *code,
			   struct error *error)
{
	struct task_status ours = proc__status(getpid());
	bool uses_rseq = code->has_rseq_sections;

	if (!target__find_thread(target, target->pid))
		return error__set(error, -ESRCH, "its first thread has exited");
	if (target->is_suspended)
		return error__set(error, -EINVAL, "it is stopped; continue it with 'kill -CONT %d'",
				  target->pid);
	if (code->has_engine)
		return error__set(error, -EBUSY, "another perf-db is recording it");
	vector__for_each(thread, &target->threads) {
		const char *obstacle = find_obstacle(thread, &ours);

		if (obstacle)
			return error__set(error, -ENOTSUP, "%s", obstacle);
		uses_rseq |= is_in_rseq_section(target, thread->tid);
	}
	if (uses_rseq)
		return error__set(
			error, -ENOTSUP,
			"it uses restartable sequences (rseq), which the kernel could not restart in the engine's copy; " START_IT);
	return 0;
}
