// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel gets the program's own arguments. The child starts with all signals blocked,
 * on a stack of the engine's, where it gets a log before it runs any of the program.
 */
#include "engine/process/clone.h"

#include <linux/prctl.h>
#include <linux/sched.h>

#include "engine/code/translate.h"
#include "engine/core/log.h"
#include "engine/core/recorder.h"
#include "engine/core/switch.h"
#include "engine/core/user.h"
#include "engine/process/threads.h"
#include "engine/signal/actions.h"
#include "engine/signal/masks.h"

static _Noreturn void run_child(struct thread *child, uint64_t rsp, int creator)
{
	threads__attach(child);
	log__open(child, (struct engine_message){ .type = ENGINE_THREAD, .number = creator }, NULL);
	threads__note_segment_bases(child);
	child->registers.general[RAX] = 0;
	if (rsp)
		child->registers.general[RSP] = rsp;
	masks__change(SIG_SETMASK, child->birth.mask);
	child->dispatch(child);
	__builtin_unreachable();
}

static void start_thread(struct thread *child, uint64_t rsp)
{
	run_child(child, rsp, child->birth.creator);
}

static void start_process(struct thread *child, uint64_t rsp)
{
	struct process *process = child->process;

	process->pid = system_call(SYS_getpid);
	if (engine.attachment && !process->shares_memory)
		engine.attachment->owner = process->pid;
	if (!(child->birth.flags & CLONE_FILES))
		system_call(SYS_close, process->socket);
	recorder__adopt_socket(process, child->birth.socket);
	/* Yama may let only an ancestor trace it. This ends with the keeper. */
	if (engine.attachment && engine.attachment->keeper_pid)
		system_call(SYS_prctl, PR_SET_PTRACER, engine.attachment->keeper_pid);
	if (child->birth.flags & CLONE_CLEAR_SIGHAND)
		actions__clear_handlers(process);
	else if (process->pid == 1)
		actions__reinstall(process);
	run_child(child, rsp, 0);
}

/* The child has a copy of all the engine's memory but the logs, and its parent held the lock. */
static void start_copy(struct thread *child, uint64_t rsp)
{
	struct process *process = child->process;

	for (struct thread *thread = engine.threads, *next; thread; thread = next) {
		next = thread->next;
		thread->log.shared = NULL;
		if (thread != child)
			threads__destroy(thread);
	}
	engine.threads = NULL;
	engine.lock = process->question_lock = (struct lock){ 0 };
	process->thread_count = process->pauser = 0;
	process->shares_memory = process->parent_waits = false;
	process->obstacle = OBSTACLE_NONE;
	child->requests &= REQUEST_FLUSH;
	child->signals.held = 0;
	threads__add(child);
	/* Its log must have all the generated code that it runs. */
	if (child->cache.has_generated_code)
		translate__flush(child);
	start_process(child, rsp);
}

static long fork_copy(struct thread *thread, long number, const uint64_t args[6])
{
	long result;

	lock__take(&engine.lock);
	result = clone_call(number, args, thread, thread__engine_stack_top(thread), start_copy);
	lock__release(&engine.lock);
	return result;
}

static struct process *create_sharing_process(const struct process *parent, uint64_t flags)
{
	struct process *process = memory__map(sizeof(*process));

	if (!process)
		return NULL;
	process->socket = parent->socket;
	process->wants = parent->wants;
	process->shares_memory = true;
	process->parent_waits = flags & CLONE_VFORK;
	lock__take(&engine.lock);
	memcpy(process->actions, parent->actions, sizeof(process->actions));
	lock__release(&engine.lock);
	return process;
}

static struct thread *create_child(struct thread *parent, struct process *process)
{
	struct thread *child = threads__create(process);

	if (!child)
		return NULL;
	child->registers = parent->registers;
	child->birth = parent->birth;
	child->dispatch = parent->dispatch;
	child->signals.blocked_faults = parent->signals.blocked_faults;
	if (parent->birth.flags & CLONE_VFORK)
		child->signals.alternate_stack = parent->signals.alternate_stack;
	lock__take(&engine.lock);
	threads__add(child);
	lock__release(&engine.lock);
	return child;
}

static void discard_child(struct thread *child)
{
	struct process *process = child->process;

	lock__take(&engine.lock);
	/* The kernel's actions and descriptors are ours, not that process's to give back. */
	if (process->parent_waits)
		process->obstacle = OBSTACLE_NONE;
	threads__remove(child);
	lock__release(&engine.lock);
	threads__destroy(child);
}

static long clone_sharing_memory(struct thread *thread, long number, const uint64_t args[6])
{
	bool is_thread = thread->birth.flags & CLONE_THREAD;
	struct process *process = thread->process;
	struct thread *child = NULL;
	long result = RESTART;

	if (!is_thread)
		process = create_sharing_process(process, thread->birth.flags);
	if (process)
		child = create_child(thread, process);
	if (child)
		result = clone_call(number, args, child, thread__engine_stack_top(child),
				    is_thread ? start_thread : start_process);
	else
		thread__give_up(thread, OBSTACLE_RESOURCES);
	if (result > 0 && (is_thread || !(thread->birth.flags & CLONE_VFORK)))
		return result;
	if (child)
		discard_child(child);
	if (!is_thread)
		memory__unmap(process, sizeof(*process));
	return result;
}

static bool read_flags(uint64_t *flags, long number, const uint64_t args[6])
{
	if (number == SYS_clone3)
		return user__read(flags, args[0], sizeof(*flags));
	if (number == SYS_clone)
		*flags = (uint32_t)args[0];
	else
		*flags = number == SYS_vfork ? CLONE_VM | CLONE_VFORK : 0;
	return true;
}

long clone__call(struct thread *thread, long number, const uint64_t args[6])
{
	struct birth *birth = &thread->birth;
	long result = RESTART;

	if (!read_flags(&birth->flags, number, args))
		return interruptible_call(thread, number, args);
	birth->creator = thread->tid;
	birth->socket = NO_FD;
	birth->mask = masks__change(SIG_SETMASK, ALL_SIGNALS);
	if (!thread->requests && !(birth->flags & CLONE_THREAD))
		birth->socket = recorder__ask_for_fd(
			thread, (struct engine_message){ .type = ENGINE_FORK }, NULL);
	if (!thread__is_asked(thread, REQUEST_SIGNAL | REQUEST_LEAVE) &&
	    (birth->socket != NO_FD || birth->flags & CLONE_THREAD))
		result = birth->flags & CLONE_VM ? clone_sharing_memory(thread, number, args) :
						   fork_copy(thread, number, args);
	if (birth->socket != NO_FD && (result < 0 || !(birth->flags & CLONE_FILES)))
		system_call(SYS_close, birth->socket);
	masks__change(SIG_SETMASK, birth->mask);
	return result;
}
