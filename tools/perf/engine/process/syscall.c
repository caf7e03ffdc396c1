// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/process/syscall.h"

#include <fcntl.h>
#include <linux/personality.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <sys/ptrace.h>

#include "engine/core/requests.h"
#include "engine/core/switch.h"
#include "engine/process/clone.h"
#include "engine/process/descriptors.h"
#include "engine/process/exec.h"
#include "engine/process/mappings.h"
#include "engine/process/names.h"
#include "engine/process/own_file.h"
#include "engine/process/own_memory.h"
#include "engine/process/restart.h"
#include "engine/process/seccomp.h"
#include "engine/process/syscall_log.h"
#include "engine/process/threads.h"
#include "engine/signal/actions.h"
#include "engine/signal/context.h"
#include "engine/signal/deliver.h"
#include "engine/signal/masks.h"
#include "engine/signal/waits.h"

#define PRCTL_DENY_WRITE_EXECUTE 65 /* PR_SET_MDWE, from Linux 6.3 */
#define ARCH_ENABLE_SHADOW_STACK 0x5001 /* from Linux 6.6 */
#define PERSONALITY_QUERY 0xffffffff

static enum engine_obstacle obstacle_in_seccomp(bool is_strict, bool is_filter, uint64_t filter)
{
	/* Leaving a process that it was attached to takes more calls than running in it. */
	if (is_strict || (is_filter && (engine.attachment || seccomp__could_deny_engine(filter))))
		return OBSTACLE_SECCOMP;
	return OBSTACLE_NONE;
}

static enum engine_obstacle obstacle_in_prctl(const uint64_t args[6])
{
	switch ((int)args[0]) {
	case PR_SET_SECCOMP:
		return obstacle_in_seccomp(args[1] == SECCOMP_MODE_STRICT,
					   args[1] == SECCOMP_MODE_FILTER, args[2]);
	case PR_SET_TSC:
		return args[1] == PR_TSC_SIGSEGV ? OBSTACLE_SYSTEM_CALL : OBSTACLE_NONE;
	case PR_SET_SYSCALL_USER_DISPATCH:
	case PRCTL_DENY_WRITE_EXECUTE:
		return args[1] ? OBSTACLE_SYSTEM_CALL : OBSTACLE_NONE;
	default:
		return OBSTACLE_NONE;
	}
}

/* Why the engine could not go on after this call. */
static enum engine_obstacle find_obstacle(long number, const uint64_t args[6])
{
	uint32_t first = args[0];

	if (number == SYS_prctl)
		return obstacle_in_prctl(args);
	if (number == SYS_seccomp)
		return obstacle_in_seccomp(first == SECCOMP_SET_MODE_STRICT && !args[1] && !args[2],
					   first == SECCOMP_SET_MODE_FILTER, args[2]);
	if (number == SYS_ptrace && args[0] == PTRACE_TRACEME)
		return OBSTACLE_DEBUGGER;
	if (number == SYS_personality && first != PERSONALITY_QUERY && first & READ_IMPLIES_EXEC)
		return OBSTACLE_SYSTEM_CALL;
	return OBSTACLE_NONE;
}

/* For a call that follows the link if args[@path_index] is /proc/self/exe. */
static long call_with_path(struct thread *thread, long number, uint64_t args[6], int path_index)
{
	if (own_file__is_named(thread, args[path_index]))
		args[path_index] = (uint64_t)engine.program_path;
	return interruptible_call(thread, number, args);
}

static long open_file(struct thread *thread, long number, uint64_t args[6], int path_index)
{
	int flags = args[path_index + 1];
	long fd = flags & O_NOFOLLOW ? interruptible_call(thread, number, args) :
				       call_with_path(thread, number, args, path_index);

	if (fd >= 0 && (flags & O_ACCMODE) != O_RDONLY) {
		names__after_open(thread, args[path_index], fd);
		own_memory__after_open(thread, args[path_index], fd);
	}
	return fd;
}

static long call_on_file(struct thread *thread, long number, uint64_t args[6])
{
	int at = number == SYS_readlinkat; /* its arguments start with a folder */

	switch (number) {
	case SYS_open:
		return open_file(thread, number, args, 0);
	case SYS_openat:
		return open_file(thread, number, args, 1);
	case SYS_stat:
		return call_with_path(thread, number, args, 0);
	case SYS_newfstatat:
	case SYS_statx:
		if (args[number == SYS_statx ? 2 : 3] & AT_SYMLINK_NOFOLLOW)
			break;
		return call_with_path(thread, number, args, 1);
	case SYS_openat2:
		return call_with_path(thread, number, args, 1);
	default:
		if (own_file__is_named(thread, args[at]))
			return own_file__read_link(args[at + 1], args[at + 2]);
	}
	return interruptible_call(thread, number, args);
}

static long call_and_watch(struct thread *thread, long number, const uint64_t args[6])
{
	long result = interruptible_call(thread, number, args);

	if (result > 0)
		own_memory__after_call(thread, number, args, result);
	if (number == SYS_write && result > 0)
		names__after_write(thread, args[0], args[1], result);
	else if (number == SYS_prctl && (int)args[0] == PR_SET_NAME && !result)
		names__after_prctl(thread, args[1]);
	else if (number == SYS_arch_prctl)
		threads__note_segment_bases(thread);
	return result;
}

static long perform(struct thread *thread, long number, uint64_t args[6])
{
	switch (number) {
	case SYS_mmap:
	case SYS_munmap:
	case SYS_mprotect:
	case SYS_pkey_mprotect:
	case SYS_mremap:
	case SYS_shmat:
		return mappings__call(thread, number, args);
	case SYS_close:
	case SYS_close_range:
	case SYS_dup:
	case SYS_dup2:
	case SYS_dup3:
	case SYS_fcntl:
	case SYS_fstat:
		return descriptors__call(thread, number, args);
	case SYS_open:
	case SYS_openat:
	case SYS_openat2:
	case SYS_stat:
	case SYS_newfstatat:
	case SYS_statx:
	case SYS_readlink:
	case SYS_readlinkat:
		return call_on_file(thread, number, args);
	case SYS_rt_sigaction:
		return actions__sigaction(thread, args);
	case SYS_sigaltstack:
		return actions__sigaltstack(thread, args);
	case SYS_rt_sigprocmask:
		return masks__sigprocmask(thread, args);
	case SYS_rt_sigpending:
		return masks__sigpending(thread, args);
	case SYS_rt_sigsuspend:
	case SYS_rt_sigtimedwait:
	case SYS_ppoll:
	case SYS_pselect6:
	case SYS_epoll_pwait:
	case SYS_epoll_pwait2:
	case SYS_io_pgetevents:
	case SYS_io_uring_enter:
	case SYS_signalfd:
	case SYS_signalfd4:
		return waits__call(thread, number, args);
	case SYS_fork:
	case SYS_vfork:
	case SYS_clone:
	case SYS_clone3:
		return clone__call(thread, number, args);
	case SYS_execve:
		return exec__call(thread,
				  (struct exec_request){ AT_FDCWD, args[0], args[1], args[2], 0 });
	case SYS_execveat:
		return exec__call(thread, (struct exec_request){ args[0], args[1], args[2], args[3],
								 args[4] });
	case SYS_exit:
	case SYS_exit_group:
		threads__exit(thread, number, args[0]);
	case SYS_rseq:
		/*
		 * The kernel could not abort the copy of a critical section. But where other threads
		 * have registered already, glibc ends the process if a new one cannot.
		 */
		return engine.attachment ? interruptible_call(thread, number, args) : -ENOSYS;
	case SYS_arch_prctl:
		if (args[0] == ARCH_ENABLE_SHADOW_STACK)
			return -EOPNOTSUPP;
		return call_and_watch(thread, number, args);
	default:
		return call_and_watch(thread, number, args);
	}
}

static void log_call(struct thread *thread, int number, const uint64_t args[6])
{
	thread__save_for_core(thread);
	syscall_log__enter(thread, number, args);
}

/* A signal that is pending belongs before the call, since the call changes the mask. */
static void return_from_signal(struct thread *thread, const uint64_t args[6])
{
	uint64_t mask = masks__change(SIG_BLOCK, ~FAULT_SIGNALS);
	struct caught_signal fault = { .info = { .si_signo = SIGSEGV, .si_code = SI_KERNEL },
				       .forced = true };

	if (thread__is_asked(thread, REQUEST_SIGNAL))
		return;
	log_call(thread, SYS_rt_sigreturn, args);
	if (context__return(thread))
		return;
	thread->registers.rip += SYSCALL_INSTRUCTION_SIZE;
	masks__change(SIG_SETMASK, mask);
	deliver__raise(thread, &fault);
}

/* Whether the call failed only because the engine's handler ran for the engine's own sake. */
static bool was_disturbed(const struct thread *thread, long result)
{
	return result == -EINTR && thread->signals.interrupted &&
	       !thread__is_asked(thread, REQUEST_SIGNAL);
}

void syscall__run(struct thread *thread, unsigned int length)
{
	struct registers *registers = &thread->registers;
	uint64_t *general = registers->general;
	uint64_t args[6] = { general[RDI], general[RSI], general[RDX],
			     general[R10], general[R8],	 general[R9] };
	long number = (int)general[RAX], result;
	enum engine_obstacle obstacle = find_obstacle(number, args);
	siginfo_t *pending = &thread->signals.pending.info;

	if (obstacle) {
		thread__give_up(thread, obstacle);
		return;
	}
	if (number == SYS_rt_sigreturn) {
		return_from_signal(thread, args);
		return;
	}
	log_call(thread, number, args);
	registers->rip += length;
	general[RCX] = registers->rip;
	general[R11] = registers->rflags;
	thread->signals.interrupted = false;
	if (thread->restart == RESTART_REMAINDER)
		result = interruptible_call(thread, SYS_restart_syscall, args);
	else
		result = perform(thread, number, args);
	if (engine.attachment)
		result = restart__decide(thread, result);
	if (result == RESTART || was_disturbed(thread, result))
		registers->rip -= SYSCALL_INSTRUCTION_SIZE;
	else
		general[RAX] = result;
	/* A seccomp filter has named our own syscall instruction. */
	if (thread__is_asked(thread, REQUEST_SIGNAL) && pending->si_signo == SIGSYS &&
	    pending->si_code > 0)
		pending->si_call_addr = (void *)registers->rip;
}
