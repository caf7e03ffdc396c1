// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A thread is always left at the stop that PTRACE_INTERRUPT gives. That lies before the kernel
 * looks for signals and decides about an interrupted system call, so it does both as usual for
 * whatever state the thread is given there.
 */
#include "record/attach/target.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"

#define POLL_MICROSECONDS 100
#define NO_SYSCALL (-1ULL)
#define INITIAL_FLAGS 0x202
#define MOV_TO_EAX 0xb8

enum register_number { RAX, RDX = 2, RSP = 4, RSI = 6, RDI, R8, R9, R10 };

#define PLACE(name) (offsetof(struct user_regs_struct, name) / sizeof(unsigned long long))

static const uint8_t places[16] = { PLACE(rax), PLACE(rcx), PLACE(rdx), PLACE(rbx),
				    PLACE(rsp), PLACE(rbp), PLACE(rsi), PLACE(rdi),
				    PLACE(r8),	PLACE(r9),  PLACE(r10), PLACE(r11),
				    PLACE(r12), PLACE(r13), PLACE(r14), PLACE(r15) };

static int request(enum __ptrace_request what, pid_t tid, long address, long data)
{
	return ptrace(what, tid, address, data) < 0 ? -errno : 0;
}

void target__close(struct target *target)
{
	vector__for_each(thread, &target->threads)
		request(PTRACE_DETACH, thread->tid, 0, 0);
	vector__free(&target->threads);
	if (target->memory >= 0)
		close(target->memory);
}

/* A leader that has exited has no memory. */
int target__open_memory(struct target *target)
{
	struct pids tids = { 0 };
	int err = proc__threads(target->pid, &tids);

	if (target->memory >= 0)
		close(target->memory);
	target->memory = err ?: -ESRCH;
	vector__for_each(tid, &tids)
		if (target->memory < 0 && proc__status(*tid).has_memory)
			target->memory = proc__open(*tid, "mem", O_RDWR);
	vector__free(&tids);
	return min(target->memory, 0);
}

int target__read(const struct target *target, uint64_t address, void *bytes, size_t size)
{
	return io__read_all_at(target->memory, bytes, size, address);
}

int target__write(const struct target *target, uint64_t address, const void *bytes, size_t size)
{
	return pwrite(target->memory, bytes, size, (off_t)address) == (ssize_t)size ? 0 : -EIO;
}

struct target_thread *target__find_thread(const struct target *target, pid_t tid)
{
	vector__for_each(thread, &target->threads)
		if (thread->tid == tid)
			return thread;
	return NULL;
}

static void forget(struct target *target, struct target_thread *thread)
{
	*thread = target->threads.items[--target->threads.count];
}

static bool has_exited(pid_t tid)
{
	char state = proc__status(tid).state;

	return !state || state == 'Z' || state == 'X';
}

/* Returns the number of threads that are new, or -errno. */
static int seize_new_threads(struct target *target)
{
	size_t known = target->threads.count;
	struct pids tids = { 0 };
	int err = proc__threads(target->pid, &tids);

	vector__for_each(tid, &tids) {
		if (err || target__find_thread(target, *tid))
			continue;
		err = request(PTRACE_SEIZE, *tid, 0, PTRACE_O_TRACESYSGOOD);
		if (!err)
			err = vector__push(&target->threads, (struct target_thread){ .tid = *tid });
		else if (has_exited(*tid))
			err = 0;
	}
	vector__free(&tids);
	if (err == -ENOENT || (!err && !target->threads.count))
		return -ESRCH;
	return err ?: (int)(target->threads.count - known);
}

/*
 * A few calls, such as epoll_wait(), fail with EINTR after any stop. They have done nothing,
 * and can be made again like the rest. But close() has freed its descriptor.
 */
static void note_stop(struct target_thread *thread)
{
	struct user_regs_struct *registers = &thread->registers;

	thread->is_stopped = !request(PTRACE_GETREGS, thread->tid, 0, (long)registers);
	if (thread->is_stopped && registers->orig_rax != NO_SYSCALL &&
	    registers->orig_rax != SYS_close && (long)registers->rax == -EINTR) {
		registers->rax = RESTART_IF_UNHANDLED;
		request(PTRACE_SETREGS, thread->tid, 0, (long)registers);
	}
}

static bool is_event_stop(int status)
{
	return status >> 16 == PTRACE_EVENT_STOP;
}

int stop__signal(int status)
{
	return is_event_stop(status) || WSTOPSIG(status) == SYSCALL_STOP ? 0 : WSTOPSIG(status);
}

static void take_status(struct target *target, pid_t tid, int status)
{
	struct target_thread *thread = target__find_thread(target, tid);

	if (!thread)
		return;
	if (!WIFSTOPPED(status)) {
		forget(target, thread);
	} else if (is_event_stop(status)) {
		target->is_suspended |= WSTOPSIG(status) != SIGTRAP;
		note_stop(thread);
	} else {
		/* Any stop counts as the interrupt. The thread gets its signal, and stops again. */
		request(PTRACE_INTERRUPT, tid, 0, 0);
		request(PTRACE_CONT, tid, 0, WSTOPSIG(status));
	}
}

static bool are_all_stopped(struct target *target)
{
	struct target_thread *leader;
	int status;

	for (pid_t tid; (tid = waitpid(-1, &status, WNOHANG | __WALL | __WNOTHREAD)) > 0;)
		take_status(target, tid, status);
	/* The leader's exit is reported only after that of all the others. */
	leader = target__find_thread(target, target->pid);
	if (leader && !leader->is_stopped && has_exited(leader->tid))
		forget(target, leader);
	vector__for_each(thread, &target->threads)
		if (!thread->is_stopped)
			return false;
	return true;
}

int target__stop(struct target *target, unsigned int milliseconds)
{
	unsigned int polls = milliseconds * 1000 / POLL_MICROSECONDS;

	/* Until all are stopped, any of them can start another. */
	for (bool all_stopped = false;; all_stopped = true) {
		int new_threads = seize_new_threads(target);

		if (new_threads < 0 || (all_stopped && !new_threads))
			return new_threads;
		/* Interrupted at a stop, a thread would stop again as soon as it is resumed. */
		are_all_stopped(target);
		vector__for_each(thread, &target->threads)
			if (!thread->is_stopped)
				request(PTRACE_INTERRUPT, thread->tid, 0, 0);
		for (; !are_all_stopped(target); usleep(POLL_MICROSECONDS))
			if (!polls--)
				return -ETIMEDOUT;
	}
}

void target_thread__resume(struct target_thread *thread)
{
	request(PTRACE_SETREGS, thread->tid, 0, (long)&thread->registers);
	request(PTRACE_CONT, thread->tid, 0, 0);
	thread->is_stopped = false;
}

/* After an earlier stop, the kernel has forgotten which sleep it is finishing. The code knows. */
static uint64_t find_restarted_call(const struct target *target, uint64_t instruction)
{
	struct __attribute__((packed)) {
		uint8_t opcode;
		uint32_t number;
	} move;

	if (!target__read(target, instruction - sizeof(move), &move, sizeof(move)) &&
	    move.opcode == MOV_TO_EAX &&
	    (move.number == SYS_futex || move.number == SYS_poll || move.number == SYS_nanosleep ||
	     move.number == SYS_clock_nanosleep))
		return move.number;
	return SYS_restart_syscall;
}

static void rewind_call(const struct target *target, const struct user_regs_struct *registers,
			struct native_state *state)
{
	char instruction[SYSCALL_INSTRUCTION_SIZE] = "";

	state->rip -= SYSCALL_INSTRUCTION_SIZE;
	state->general[RAX] = registers->orig_rax;
	target__read(target, state->rip, instruction, sizeof(instruction));
	/* A call by int $0x80 is simply made again. */
	if (memcmp(instruction, SYSCALL_INSTRUCTION, sizeof(instruction)) != 0)
		return;
	state->restart = (int64_t)registers->rax;
	if (registers->orig_rax == SYS_restart_syscall)
		state->general[RAX] = find_restarted_call(target, state->rip);
}

int target_thread__get_state(const struct target *target, const struct target_thread *thread,
			     struct native_state *state)
{
	const struct user_regs_struct *registers = &thread->registers;

	*state = (struct native_state){ .rip = registers->rip, .rflags = registers->eflags };
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		state->general[i] = ((const unsigned long long *)registers)[places[i]];
	if (registers->orig_rax != NO_SYSCALL && is_kernel_restart((long)registers->rax))
		rewind_call(target, registers, state);
	return request(PTRACE_GETSIGMASK, thread->tid, sizeof(state->signal_mask),
		       (long)&state->signal_mask);
}

int target_thread__set_state(const struct target_thread *thread, const struct native_state *state)
{
	struct user_regs_struct registers = thread->registers;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		((unsigned long long *)&registers)[places[i]] = state->general[i];
	registers.rip = state->rip;
	registers.eflags = state->rflags;
	registers.orig_rax = NO_SYSCALL;
	if (state->restart) {
		registers.rip += SYSCALL_INSTRUCTION_SIZE;
		registers.orig_rax = registers.rax;
		registers.rax = state->restart;
	}
	return request(PTRACE_SETREGS, thread->tid, 0, (long)&registers) ?:
		       request(PTRACE_SETSIGMASK, thread->tid, sizeof(state->signal_mask),
			       (long)&state->signal_mask);
}

struct native_state native_state__for_call(uint64_t function, uint64_t argument, uint64_t stack_top)
{
	return (struct native_state){
		.general = { [RSP] = stack_top - sizeof(uint64_t), [RDI] = argument },
		.rip = function,
		.rflags = INITIAL_FLAGS,
		.signal_mask = UINT64_MAX,
	};
}

/* Returns the status of its next stop. If the process is killed, the others must be reaped. */
static int wait_for_stop(pid_t tid, struct user_regs_struct *registers)
{
	int status = 0;
	pid_t found;

	do
		found = waitpid(-1, &status, __WALL | __WNOTHREAD);
	while (found > 0 && found != tid);
	if (found != tid || !WIFSTOPPED(status) || request(PTRACE_GETREGS, tid, 0, (long)registers))
		return -ESRCH;
	/* All other signals are blocked, so this is a fault. */
	return stop__signal(status) && stop__signal(status) != SIGSTOP ? -EFAULT : status;
}

bool registers__are_parked(const struct user_regs_struct *registers, uint64_t attachment)
{
	return registers->orig_rax == ATTACH_PARK_CALL && registers->rdi == attachment;
}

int target__run(const struct target_thread *thread, const struct native_state *state)
{
	struct user_regs_struct registers;
	int status = target_thread__set_state(thread, state);

	while (status >= 0) {
		request(PTRACE_CONT, thread->tid, 0, stop__signal(status));
		usleep(POLL_MICROSECONDS);
		request(PTRACE_INTERRUPT, thread->tid, 0, 0);
		status = wait_for_stop(thread->tid, &registers);
		if (status >= 0 && is_event_stop(status) &&
		    registers__are_parked(&registers, state->general[RDI]))
			return 0;
	}
	return status;
}

long target__call(const struct target_thread *thread, uint64_t instruction, long number,
		  const uint64_t args[6])
{
	static const uint8_t holders[6] = { RDI, RSI, RDX, R10, R8, R9 };
	struct native_state state = native_state__for_call(instruction, 0, thread->registers.rsp);
	struct user_regs_struct registers = { 0 };
	int status;

	state.general[RAX] = number;
	for (size_t i = 0; i < ARRAY_SIZE(holders); i++)
		state.general[holders[i]] = args[i];
	status = target_thread__set_state(thread, &state);
	/* It stops at the call's entry and at its exit. */
	for (int stops = 0; status >= 0 && stops < 2; stops += WSTOPSIG(status) == SYSCALL_STOP) {
		request(PTRACE_SYSCALL, thread->tid, 0, stop__signal(status));
		status = wait_for_stop(thread->tid, &registers);
	}
	if (status < 0)
		return status;
	request(PTRACE_INTERRUPT, thread->tid, 0, 0);
	request(PTRACE_CONT, thread->tid, 0, 0);
	status = wait_for_stop(thread->tid, &registers);
	return status < 0 ? status : (long)registers.rax;
}
