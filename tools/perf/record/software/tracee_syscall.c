// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The engine interrupts a call for its own ends too, and then makes it again. The program
 * cannot see that, so a call goes on for as long as the thread comes back to its instruction.
 */
#include "record/software/tracee_syscall.h"

#include "abi/remark.h"
#include "abi/syscall_args.h"
#include "record/software/thread_records.h"

#define ALL_ARGS_SIZE (SYSCALL_ARGS_MAX * sizeof(uint64_t))
/* The numbers of x86-64. */
#define EXECVE 59
#define EXECVEAT 322

static struct syscall_remark *remark_of(const struct open_syscall *call)
{
	return (struct syscall_remark *)call->remark.items;
}

static void write_remark(struct tracee_thread *thread, enum syscall_state state, uint64_t time)
{
	struct open_syscall *call = &thread->syscall;

	if (!call->remark.count)
		return;
	remark_of(call)->state = state;
	tracee_thread__remark(thread, time, REMARK_SYSCALL, call->remark.items, call->remark.count);
	if (state != SYSCALL_UNDER_WAY)
		call->remark.count = 0;
}

int tracee_syscall__enter(struct tracee_thread *thread, const struct message *message,
			  uint64_t time)
{
	const struct engine_message *header = &message->header;
	struct open_syscall *call = &thread->syscall;
	struct syscall_remark remark = { .number = header->number };
	uint64_t args[SYSCALL_ARGS_MAX];
	size_t args_size, paths_size;

	if (header->payload_size < ALL_ARGS_SIZE)
		return -EPROTO;
	if (call->remark.count && call->address == header->address &&
	    remark_of(call)->result == SYSCALL_RESTARTS)
		return 0;
	write_remark(thread, SYSCALL_RETURNED, 0);
	if (header->number == -1)
		return 0;

	memcpy(args, message->payload, sizeof(args));
	remark.arg_count = syscall_args__trim(header->number, args);
	args_size = remark.arg_count * sizeof(*args);
	paths_size = header->payload_size - ALL_ARGS_SIZE;
	if (vector__reserve(&call->remark, sizeof(remark) + args_size + paths_size))
		return -ENOMEM;
	remark.start = max(time, thread->encoder.buffer.time);
	*remark_of(call) = remark;
	memcpy(call->remark.items + sizeof(remark), args, args_size);
	memcpy(call->remark.items + sizeof(remark) + args_size, message->payload + ALL_ARGS_SIZE,
	       paths_size);
	call->remark.count = sizeof(remark) + args_size + paths_size;
	call->address = header->address;
	call->is_announced = false;
	return 0;
}

void tracee_syscall__resume(struct tracee_thread *thread, const struct engine_message *message,
			    uint64_t time)
{
	struct open_syscall *call = &thread->syscall;
	bool restarts = message->address == call->address;
	struct syscall_remark *remark = remark_of(call);

	if (!call->remark.count)
		return;
	/* After a restart, the thread resumes elsewhere only if a signal handler runs. */
	if (restarts)
		remark->result = SYSCALL_RESTARTS;
	else if (!remark->result)
		remark->result = (int64_t)message->value;
	if (!restarts && !(message->number && remark->result == -EINTR))
		write_remark(thread, SYSCALL_RETURNED, time);
}

void tracee_syscall__end_exec(struct tracee_thread *thread, uint64_t time)
{
	struct syscall_remark *remark = remark_of(&thread->syscall);

	if (!thread->syscall.remark.count ||
	    (remark->number != EXECVE && remark->number != EXECVEAT))
		return;
	remark->result = 0;
	write_remark(thread, SYSCALL_RETURNED, time);
}

void tracee_syscall__leave(struct tracee_thread *thread, uint64_t time)
{
	write_remark(thread, SYSCALL_LEFT, time);
}

void tracee_syscall__announce(struct tracee_thread *thread, uint64_t time)
{
	if (time || !thread->syscall.is_announced)
		write_remark(thread, SYSCALL_UNDER_WAY, time);
	thread->syscall.is_announced = true;
}
