// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/process/threads.h"

#include <asm/prctl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "engine/code/routines.h"
#include "engine/core/log.h"
#include "engine/core/recorder.h"
#include "engine/core/requests.h"
#include "engine/core/switch.h"
#include "engine/signal/actions.h"
#include "engine/signal/context.h"
#include "engine/signal/deliver.h"
#include "engine/signal/masks.h"

/* The bytes of blocks that a cache holds. It gets fewer where address space is limited. */
#define CODE_SIZE_MAX (32UL << 20)
#define CODE_SIZE_LIMITED (2UL << 20)

#define STACKS_SIZE (ENGINE_STACK_SIZE + SIGNAL_STACK_SIZE)

static size_t choose_code_size(void)
{
	uint64_t limit[2] = { 0 };

	system_call(SYS_prlimit64, 0, RLIMIT_AS, NULL, limit);
	if (limit[0] != RLIM_INFINITY)
		return CODE_SIZE_LIMITED;
	system_call(SYS_prlimit64, 0, RLIMIT_DATA, NULL, limit);
	return limit[0] == RLIM_INFINITY ? CODE_SIZE_MAX : CODE_SIZE_LIMITED;
}

static void *mapping_of(struct thread *thread)
{
	return (char *)thread - STACKS_SIZE;
}

static void init_shadow_stack(struct thread *thread)
{
	for (int i = 0; i < ENGINE_OPEN_CALLS; i++) {
		struct open_call *call = &thread->calls[i];

		call->inverted_pc = NO_OPEN_CALL;
		call->next = &thread->calls[(i + 1) % ENGINE_OPEN_CALLS];
		call->next->previous = call;
	}
	thread->slots.newest_call = thread->calls;
}

struct thread *threads__create(struct process *process)
{
	size_t code_size = choose_code_size(), header_size = page_up(sizeof(struct thread));
	size_t size = STACKS_SIZE + header_size + cache__memory_size(code_size);
	uint8_t *memory = memory__map(size);
	struct thread *thread;

	if (!memory)
		return NULL;
	thread = (struct thread *)(memory + STACKS_SIZE);
	thread->mapping_size = size;
	if (!cache__init(&thread->cache, (uint8_t *)thread + header_size, code_size)) {
		threads__destroy(thread);
		return NULL;
	}
	thread->process = process;
	thread->name_fd = NO_FD;
	thread->signals.alternate_stack.ss_flags = SS_DISABLE;
	thread->slots.exit = cache_exit;
	init_shadow_stack(thread);
	routines__emit(thread);
	return thread;
}

void threads__destroy(struct thread *thread)
{
	log__close(thread);
	memory__unmap(thread->exec_arrays, thread->exec_arrays_size);
	memory__unmap(mapping_of(thread), thread->mapping_size);
}

void threads__add(struct thread *thread)
{
	struct process *process = thread->process;

	thread->next = engine.threads;
	engine.threads = thread;
	process->thread_count++;
	if (process->pauser)
		thread__request(thread, REQUEST_PAUSE);
	if (process->obstacle)
		thread__request(thread, REQUEST_LEAVE);
}

/* The last thread to stop running under the engine lets the others go on. */
static void release_process(struct process *process)
{
	actions__give_back(process);
	system_call(SYS_close, process->socket);
	process->socket = NO_FD;
}

void threads__remove(struct thread *thread)
{
	struct process *process = thread->process;
	struct thread **link = &engine.threads;

	while (*link && *link != thread)
		link = &(*link)->next;
	if (!*link)
		return;
	*link = thread->next;
	if (process->obstacle && process->thread_count == 1)
		release_process(process);
	if (!__atomic_sub_fetch(&process->thread_count, 1, __ATOMIC_SEQ_CST) && process->obstacle)
		futex__wake_all(&process->thread_count);
}

void threads__note_segment_bases(struct thread *thread)
{
	if (!(thread->process->wants & ENGINE_WANTS_CORE))
		return;
	system_call(SYS_arch_prctl, ARCH_GET_FS, &thread->fs_base);
	system_call(SYS_arch_prctl, ARCH_GET_GS, &thread->gs_base);
}

void threads__attach(struct thread *thread)
{
	stack_t stack = thread__signal_stack(thread);

	thread->tid = system_call(SYS_gettid);
	system_call(SYS_sigaltstack, &stack, NULL);
}

static void remove_self(struct thread *thread)
{
	lock__take(&engine.lock);
	threads__remove(thread);
	lock__release(&engine.lock);
}

void threads__exit(struct thread *thread, long number, long status)
{
	struct process *process = thread->process;
	bool is_last = number == SYS_exit_group || process->thread_count == 1;

	if (is_last) {
		requests__pause_others(thread);
		recorder__ask(thread, (struct engine_message){ .type = ENGINE_END }, NULL, NO_FD);
		/* Its memory goes with the process, or else the parent of a vfork() frees it. */
		if (!process->shares_memory || process->parent_waits)
			system_call(number, status);
	}
	masks__change(SIG_SETMASK, ALL_SIGNALS);
	if (!is_last) {
		/* A signal for the whole process must not end with this thread. */
		if (thread__is_asked(thread, REQUEST_SIGNAL) &&
		    thread->signals.pending.info.si_code != SI_TKILL)
			system_call(SYS_kill, process->pid, thread->signals.pending.info.si_signo);
		log__say(thread, ENGINE_THREAD_EXIT, 0);
		recorder__nudge(thread);
	}
	remove_self(thread);
	log__close(thread);
	if (is_last && !process->thread_count)
		memory__unmap(process, sizeof(*process));
	memory__disown(mapping_of(thread));
	unmap_and_exit(mapping_of(thread), thread->mapping_size, number, status);
}

static void announce_leaving(struct thread *thread, bool ends_calls)
{
	struct process *process = thread->process;
	struct engine_message message = { .type = ENGINE_END, .number = thread->obstacle };

	lock__take(&engine.lock);
	if (!process->obstacle) {
		process->obstacle = thread->obstacle;
		recorder__ask(thread, message, NULL, NO_FD);
		requests__leave_all(thread, ends_calls);
	}
	lock__release(&engine.lock);
}

/*
 * A thread that ran natively could not use the engine's handler, nor one in the engine the
 * program's. So all wait here, with signals blocked, until the last has put those back.
 */
static void leave_at_trap(struct thread *thread, ucontext_t *context)
{
	struct signals *signals = &thread->signals;
	unsigned int *thread_count = &thread->process->thread_count, count;

	masks__change(SIG_SETMASK, ALL_SIGNALS);
	*context__mask(context) = deliver__requeue_all(thread, *context__mask(context)) |
				  signals->blocked_faults;
	context->uc_stack = signals->alternate_stack;
	replace_signal_stack(&context->uc_stack);
	context__set_registers(context, &thread->registers);

	remove_self(thread);
	while ((count = __atomic_load_n(thread_count, __ATOMIC_SEQ_CST)))
		futex__wait(thread_count, count, 0);
}

void threads__end_log(struct thread *thread, bool ends_calls)
{
	log__interrupt(thread, 0);
	announce_leaving(thread, ends_calls);
	log__say(thread, ENGINE_LET_GO, thread->process->obstacle);
	lock__take(&engine.lock);
	log__close(thread);
	lock__release(&engine.lock);
}

void threads__leave(struct thread *thread)
{
	threads__end_log(thread, true);
	system_call(SYS_madvise, thread->cache.jump_pads,
		    (char *)mapping_of(thread) + thread->mapping_size -
			    (char *)thread->cache.jump_pads,
		    MADV_DONTNEED);
	thread->on_trap = leave_at_trap;
	trap_to_handler();
	__builtin_unreachable();
}
