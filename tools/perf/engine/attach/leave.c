// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel remembers how long an interrupted sleep has left, until the thread returns from
 * a signal handler or is interrupted in another sleep. So nothing here traps, or waits in a
 * futex with a time limit.
 */
#include "engine/attach/leave.h"

#include <time.h>

#include "engine/core/requests.h"
#include "engine/core/switch.h"
#include "engine/process/threads.h"
#include "engine/signal/actions.h"
#include "engine/signal/deliver.h"
#include "engine/signal/masks.h"

#define PARK_NANOSECONDS 10000000
#define PARKS_MAX 300

_Static_assert(ATTACH_PARK_CALL == SYS_ppoll, "abi/attach.h");

/* A child in a new pid namespace sees neither its parent nor the keeper. */
static bool keeper_may_come(void)
{
	const struct attachment *attachment = engine.attachment;

	return !__atomic_load_n(&attachment->abandoned, __ATOMIC_SEQ_CST) &&
	       !(attachment->keeper_pid && system_call(SYS_getppid) &&
		 system_call(SYS_kill, attachment->keeper_pid, 0) == -ESRCH);
}

static void wait_for_keeper(struct thread *thread, uint64_t mask)
{
	struct native_state state = { .rip = thread->registers.rip,
				      .rflags = thread->registers.rflags,
				      .signal_mask = mask | thread->signals.blocked_faults,
				      .restart = thread->restart };

	memcpy(state.general, thread->registers.general, sizeof(state.general));
	system_call(SYS_sigaltstack, &thread->signals.alternate_stack, NULL);
	for (int parks = 0; parks < PARKS_MAX && keeper_may_come(); parks++) {
		struct timespec limit = { .tv_nsec = PARK_NANOSECONDS };

		system_call(ATTACH_PARK_CALL, engine.attachment, 0, &limit, NULL, 0, &state);
	}
	threads__attach(thread);
}

static void abandon(struct thread *thread)
{
	lock__take(&engine.lock);
	if (!__atomic_exchange_n(&engine.attachment->abandoned, true, __ATOMIC_SEQ_CST))
		requests__leave_all(thread, true);
	lock__release(&engine.lock);
}

void attach__park(struct thread *thread)
{
	uint64_t mask;

	/* The engine's memory is still the parent's. */
	if (thread->process->shares_memory)
		return;
	/* Handed back, the signal that ended a sigsuspend() would find itself blocked. */
	if (thread__is_asked(thread, REQUEST_SIGNAL) && !thread->restart)
		deliver__pending(thread);
	threads__end_log(thread, engine.attachment->abandoned);
	mask = deliver__requeue_all(thread, masks__change(SIG_SETMASK, ALL_SIGNALS));
	wait_for_keeper(thread, mask);
	abandon(thread);
	masks__change(SIG_SETMASK, mask);
}

void attach__return_to_keeper(void)
{
	for (;;)
		system_call(ATTACH_PARK_CALL, engine.attachment);
}

static bool is_shared_with_another_process(void)
{
	for (const struct thread *thread = engine.threads; thread; thread = thread->next)
		if (thread->process->shares_memory)
			return true;
	return false;
}

void attach__unload(void)
{
	struct attachment *attachment = engine.attachment;
	struct process *process = &engine.first_process;

	/* A process that is forked by one which shares memory has a copy of that one's. */
	for (const struct thread *thread = engine.threads; thread; thread = thread->next)
		if (!thread->process->shares_memory)
			process = thread->process;
	actions__give_back(process);
	system_call(SYS_close, process->socket);
	system_call(SYS_close, attachment->recorder_socket);
	if (is_shared_with_another_process())
		attachment->size = 0;
	else
		memory__unmap_all();
	attach__return_to_keeper();
}
