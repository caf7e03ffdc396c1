// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/attach/enter.h"

#include <fcntl.h>
#include <linux/prctl.h>
#include <sys/socket.h>

#include "engine/attach/leave.h"
#include "engine/code/regions.h"
#include "engine/core/log.h"
#include "engine/core/recorder.h"
#include "engine/core/switch.h"
#include "engine/dispatch.h"
#include "engine/process/syscall.h"
#include "engine/process/threads.h"
#include "engine/signal/actions.h"
#include "engine/signal/handler.h"
#include "engine/signal/masks.h"

/* Futexes, which become 1. */
static unsigned int process_is_announced, all_have_logs;
static unsigned int threads_with_logs;

static void wait_for(unsigned int *event)
{
	while (!__atomic_load_n(event, __ATOMIC_SEQ_CST))
		futex__wait(event, 0, 0);
}

static void announce(unsigned int *event)
{
	__atomic_store_n(event, 1, __ATOMIC_SEQ_CST);
	futex__wake_all(event);
}

static void begin_process(struct thread *leader)
{
	const struct attachment *attachment = engine.attachment;
	const struct attached_mapping *mappings = (const void *)attachment->mappings;
	struct engine_message begin = { .type = ENGINE_BEGIN,
					.payload_size = strlen(attachment->name) };

	system_call(SYS_close, attachment->recorder_socket);
	engine.attachment->recorder_socket = NO_FD;
	log__open(leader, begin, attachment->name);
	lock__take(&engine.lock);
	for (uint32_t i = 0; i < attachment->mapping_count; i++)
		regions__add(leader, mappings[i].mapping, mappings[i].source, NO_FD);
	lock__release(&engine.lock);
	announce(&process_is_announced);
}

static void get_log(struct thread *thread)
{
	int leader = thread->process->pid;

	if (thread->tid == leader) {
		begin_process(thread);
	} else {
		wait_for(&process_is_announced);
		log__open(thread,
			  (struct engine_message){ .type = ENGINE_THREAD, .number = leader }, NULL);
	}
	/* A log comes as a descriptor, whose number the program must not find taken. */
	if (__atomic_add_fetch(&threads_with_logs, 1, __ATOMIC_SEQ_CST) ==
	    engine.attachment->thread_count)
		announce(&all_have_logs);
	wait_for(&all_have_logs);
}

static _Noreturn void enter_thread(const struct attached_thread *attached)
{
	struct thread *thread = (struct thread *)attached->engine_thread;
	const struct native_state *state = &attached->state;

	system_call(SYS_sigaltstack, NULL, &thread->signals.alternate_stack);
	threads__attach(thread);
	memcpy(thread->registers.general, state->general, sizeof(state->general));
	thread->registers.rip = state->rip;
	thread->registers.rflags = state->rflags & ~FLAG_RESUME;
	thread->restart = state->restart;
	if (state->rflags & FLAG_TRAP)
		thread__give_up(thread, OBSTACLE_INSTRUCTION);
	get_log(thread);
	threads__note_segment_bases(thread);
	masks__change(SIG_SETMASK, masks__adopt(thread, state->signal_mask));
	if (thread->restart) {
		dispatch__resume(thread);
		syscall__run(thread, SYSCALL_INSTRUCTION_SIZE);
	}
	dispatch__run(thread);
}

static bool create_threads(const struct attachment *attachment, struct process *process)
{
	struct attached_thread *attached = (void *)attachment->threads;

	for (uint32_t i = 0; i < attachment->thread_count; i++) {
		struct thread *thread = threads__create(process);

		if (!thread)
			return false;
		thread->dispatch = dispatch__run;
		threads__add(thread);
		attached[i].engine_thread = (uint64_t)thread;
		attached[i].stack_top = (uint64_t)thread__engine_stack_top(thread);
	}
	return true;
}

static bool open_socket(struct attachment *attachment, struct process *process)
{
	int ends[2] = { NO_FD, NO_FD };

	system_call(SYS_socketpair, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends);
	attachment->recorder_socket = ends[0];
	recorder__adopt_socket(process, ends[1]);
	return process->socket != NO_FD;
}

static bool can_read_time(void)
{
	int mode = PR_TSC_ENABLE;

	system_call(SYS_prctl, PR_GET_TSC, &mode);
	return mode == PR_TSC_ENABLE;
}

/* For a core. */
static void read_auxv(void)
{
	long fd = system_call(SYS_openat, AT_FDCWD, "/proc/self/auxv", O_RDONLY | O_CLOEXEC);
	long size = system_call(SYS_pread64, fd, engine.auxv, sizeof(engine.auxv), 0);

	engine.auxv_size = max(size, 0);
	system_call(SYS_close, fd);
}

void attach__prepare(struct attachment *attachment)
{
	struct process *process = &engine.first_process;

	engine.attachment = attachment;
	attachment->thread_entry = (uint64_t)enter_thread;
	attachment->unload_entry = (uint64_t)attach__unload;
	attachment->call_return = (uint64_t)call_instruction + SYSCALL_INSTRUCTION_SIZE;
	attachment->owner = process->pid = system_call(SYS_getpid);
	read_auxv();
	actions__take_over(process, handler__on_signal);
	if (!open_socket(attachment, process) || !create_threads(attachment, process))
		attachment->obstacle = OBSTACLE_RESOURCES;
	else if (!can_read_time())
		attachment->obstacle = OBSTACLE_SYSTEM_CALL;
	attach__return_to_keeper();
}
