// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/dispatch.h"

#include "engine/attach/leave.h"
#include "engine/code/recover.h"
#include "engine/code/translate.h"
#include "engine/core/log.h"
#include "engine/core/requests.h"
#include "engine/core/switch.h"
#include "engine/emulate.h"
#include "engine/process/threads.h"
#include "engine/signal/deliver.h"
#include "engine/watch.h"

/* The kernel emulates three functions in this page, which very old programs call. */
#define VSYSCALL_PAGE 0xffffffffff600000UL

void dispatch__resume(struct thread *thread)
{
	struct engine_message message = { .type = ENGINE_RESUME,
					  .value = thread->registers.general[RAX] };

	watch__update_muting(thread);
	if (thread->log.inside)
		return;
	message.number = deliver__will_kill(thread);
	log__post(thread, message, NULL);
}

static void answer_requests(struct thread *thread)
{
	for (dispatch__resume(thread); thread__is_asked(thread, ~0U); dispatch__resume(thread)) {
		if (thread__is_asked(thread, REQUEST_PAUSE)) {
			thread__save_for_core(thread);
			requests__wait_while_paused(thread);
		} else if (thread__is_asked(thread, REQUEST_LEAVE)) {
			if (engine.attachment)
				attach__park(thread);
			threads__leave(thread);
		} else if (thread__is_asked(thread, REQUEST_FLUSH)) {
			thread__clear_request(thread, REQUEST_FLUSH);
			translate__flush(thread);
		} else if (thread__is_asked(thread, REQUEST_SIGNAL)) {
			deliver__pending(thread);
		} else {
			deliver__held(thread);
		}
	}
}

/* Returns the offset to go on at; or 0, and then the thread has a request. */
static uint32_t accept(struct thread *thread, struct translation translation)
{
	if (translation.result == SOURCE_READ)
		return translation.plain;
	if (translation.result == SOURCE_UNREADABLE ||
	    page_down(translation.fault_address) == VSYSCALL_PAGE)
		thread__give_up(thread, OBSTACLE_INSTRUCTION);
	else
		emulate__fetch_fault(thread, translation.fault_address);
	return 0;
}

/* The same for the thread's rip. @has_entered: if that is a site, its exit has been taken. */
static uint32_t go_on(struct thread *thread, bool has_entered)
{
	uint32_t plain = accept(thread, translate__entry(thread, ENTRY_PLAIN));

	if (!plain || !has_entered)
		return plain;
	return cache__find(&thread->cache, thread->registers.rip, ENTRY_PAST_WATCH) ?: plain;
}

static uint32_t link_exit(struct thread *thread, const struct exit *exit)
{
	unsigned int flushes = thread->cache.flushes;
	struct translation target = translate__entry(thread, exit->kind == EXIT_CALL ? ENTRY_CALL :
										       ENTRY_PLAIN);

	if (target.result == SOURCE_READ && thread->cache.flushes == flushes)
		cache__link(&thread->cache, exit->link, target.entry);
	return accept(thread, target);
}

/* Returns the offset to go on at, if that is known, or 0. */
static uint32_t take_exit(struct thread *thread, struct exit exit)
{
	uint64_t operand = thread->registers.general[RCX];

	if (!recover__at_exit(thread, &exit)) {
		/* The branch may have closed or opened a call. */
		log__say(thread, ENGINE_AT, 0);
		emulate__protection_fault(thread);
		return 0;
	}
	switch (exit.kind) {
	case EXIT_JUMP:
	case EXIT_CALL:
		return link_exit(thread, &exit);
	case EXIT_JUMP_MISS:
		if (watch__needs_jumps(thread))
			return go_on(thread, false);
		return accept(thread, translate__entry(thread, ENTRY_JUMP_PAD));
	case EXIT_CALL_MISS:
		return accept(thread, translate__entry(thread, ENTRY_CALL_PAD));
	case EXIT_STALE:
		return accept(thread, translate__again(thread, exit.link));
	case EXIT_MESSAGE_DUE:
		log__say(thread, ENGINE_AT, 0);
		return 0;
	case EXIT_MARK:
		emulate__mark(thread);
		return 0;
	case EXIT_WATCH:
		watch__enter(thread);
		return go_on(thread, true);
	case EXIT_CHECK_STACK:
		watch__check_stack(thread);
		return 0;
	default:
		/* The thread comes back to the instruction after it has answered. */
		if (!thread__is_asked(thread, ~0U))
			emulate__instruction(thread, &exit, operand);
		return 0;
	}
}

static int run_cache(struct thread *thread, uint32_t offset)
{
	int exit_number;

	thread->slots.entry = (uint64_t)thread->cache.code + offset;
	thread->slots.r11 = thread->registers.general[R11];
	__atomic_store_n(&thread->in_cache, true, __ATOMIC_SEQ_CST);
	exit_number = cache_run(thread);
	if (thread->registers.rflags & FLAG_ALIGNMENT_CHECK)
		stop_checking_alignment();
	__atomic_store_n(&thread->in_cache, false, __ATOMIC_RELEASE);
	return exit_number;
}

void dispatch__run(struct thread *thread)
{
	for (uint32_t offset = 0;;) {
		int exit_number;

		while (!offset) {
			answer_requests(thread);
			offset = go_on(thread, watch__has_entered(thread));
		}
		exit_number = run_cache(thread, offset);
		offset = 0;
		if (exit_number != NO_EXIT)
			offset = take_exit(thread, thread->cache.exits.items[exit_number]);
	}
}
