// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The translation of a site begins with an exit, so the engine sees each entry, whether by a
 * call, a tail call or a signal. It then makes sure that it will see the return too, from
 * whichever function: the shadow stack is made to miss, and a trap pad catches the lookup of
 * the return address. The program's stack is never changed.
 *
 * A window is the outermost call of a function of --only. Outside its windows a thread is
 * muted: it runs a second translation of the code, which logs nothing.
 */
#include "engine/watch.h"

#include "abi/remark.h"
#include "engine/capture.h"
#include "engine/code/sites.h"
#include "engine/code/translate.h"
#include "engine/core/log.h"
#include "engine/core/user.h"

static struct watched_call *innermost(struct thread *thread)
{
	return thread->watch.depth ? &thread->watch.calls[thread->watch.depth - 1] : NULL;
}

void watch__update_muting(struct thread *thread)
{
	bool muted = thread->process->wants & ENGINE_WANTS_ONLY && !thread->watch.window_depth;

	if (muted == thread->cache.muted)
		return;
	log__interrupt(thread, 0);
	cache__set_muted(&thread->cache, muted);
}

static void end_innermost(struct thread *thread)
{
	struct watch *watch = &thread->watch;
	const struct watched_call *call = innermost(thread);
	int64_t ticks = call->site->roles & SITE_TRIGGER ?
				thread__program_ticks(thread) - call->started :
				0;

	if (ticks > 0)
		log__post(thread,
			  (struct engine_message){ .type = ENGINE_TIMED,
						   .number = call->site->trigger,
						   .payload_size = sizeof(watch->depth),
						   .value = ticks },
			  &(unsigned int){ watch->depth - 1 });
	if (watch->window_depth == watch->depth--)
		watch->window_depth = 0;
}

static bool is_on_signal_stack(const struct thread *thread, uint64_t address)
{
	const stack_t *stack = &thread->signals.alternate_stack;

	return address - (uint64_t)stack->ss_sp < stack->ss_size;
}

/* An unwinder puts its handler's address where the return address was, and pops it from there. */
static bool is_left(const struct thread *thread, const struct watched_call *call)
{
	uint64_t rsp = thread->registers.general[RSP], return_pc;

	if (is_on_signal_stack(thread, rsp) != is_on_signal_stack(thread, call->rsp))
		return is_on_signal_stack(thread, call->rsp);
	return rsp > call->rsp || !user__read(&return_pc, call->rsp, sizeof(return_pc)) ||
	       return_pc != call->return_pc;
}

static void abandon_innermost(struct thread *thread)
{
	struct engine_message left = { .type = ENGINE_REMARK, .number = REMARK_WINDOW_LEFT };
	bool is_window = thread->watch.window_depth == thread->watch.depth;

	end_innermost(thread);
	if (!is_window)
		return;
	log__interrupt(thread, 0);
	log__post(thread, left, NULL);
	watch__update_muting(thread);
	log__say(thread, ENGINE_RESUME, 0);
}

void watch__check_stack(struct thread *thread)
{
	while (thread->watch.depth && is_left(thread, innermost(thread)))
		abandon_innermost(thread);
}

void watch__enter(struct thread *thread)
{
	struct watch *watch = &thread->watch;
	struct watched_call call = { .rsp = thread->registers.general[RSP] };
	unsigned int roles;

	watch__check_stack(thread);
	call.site = sites__find(thread, thread->registers.rip);
	if (!call.site || !user__read(&call.return_pc, call.rsp, sizeof(call.return_pc)))
		return;
	if (watch->depth == WATCHED_CALLS_MAX) {
		if (!watch->was_too_deep)
			log__say(thread, ENGINE_TIMED, ENGINE_TOO_DEEP);
		watch->was_too_deep = true;
		return;
	}
	roles = sites__roles(thread, call.site);
	if (roles & SITE_ONLY) {
		watch->window_depth = watch->depth + 1;
		watch__update_muting(thread);
	}
	translate__trap_jumps(thread, call.return_pc);
	/* Each of these dates the entry, and makes the return miss the shadow stack. */
	if (roles & SITE_ONLY || !(roles & SITE_CAPTURE))
		log__say(thread, roles & SITE_ONLY ? ENGINE_RESUME : ENGINE_AT, 0);
	call.started = thread__program_ticks(thread);
	watch->calls[watch->depth++] = call;
	if (roles & SITE_CAPTURE)
		capture__arguments(thread, watch->depth - 1);
}

bool watch__has_entered(const struct thread *thread)
{
	const struct watch *watch = &thread->watch;

	return watch->depth &&
	       watch->calls[watch->depth - 1].site->address == thread->registers.rip &&
	       watch->calls[watch->depth - 1].rsp == thread->registers.general[RSP];
}

static bool is_return_of(const struct thread *thread, const struct watched_call *call,
			 uint64_t target)
{
	return call->return_pc == target &&
	       call->rsp + sizeof(target) == thread->registers.general[RSP];
}

/* The depth of the innermost call that a jump returns from, or 0. */
static unsigned int find_return(const struct thread *thread, uint64_t target)
{
	unsigned int depth = thread->watch.depth;

	while (depth && !is_return_of(thread, &thread->watch.calls[depth - 1], target))
		depth--;
	return depth;
}

/* Watched functions that have jumped to one another return together. */
void watch__before_jump(struct thread *thread, uint64_t pc, uint64_t target)
{
	const struct watched_call *calls = thread->watch.calls;

	for (unsigned int depth = find_return(thread, target);
	     depth && is_return_of(thread, &calls[depth - 1], target); depth--) {
		const struct engine_site *site = calls[depth - 1].site;

		thread->registers.rip = pc;
		if (site->roles & SITE_RESOLVER)
			sites__add_chosen(thread, site, thread->registers.general[RAX]);
		if (site->roles & SITE_CAPTURE)
			capture__result(thread, depth - 1);
		else
			log__say(thread, ENGINE_AT, 0);
	}
}

void watch__after_jump(struct thread *thread)
{
	uint64_t target = thread->registers.rip;
	unsigned int depth = find_return(thread, target);

	if (!depth)
		return;
	while (thread->watch.depth > depth)
		abandon_innermost(thread);
	while (thread->watch.depth && is_return_of(thread, innermost(thread), target))
		end_innermost(thread);
	watch__update_muting(thread);
	if (!thread->log.inside)
		log__say(thread, ENGINE_RESUME, 0);
}

bool watch__needs_jumps(const struct thread *thread)
{
	uint64_t pc = thread->registers.rip;

	if (cache__find(&thread->cache, pc, ENTRY_TRAP_PAD))
		return true;
	/* A flush has taken the trap. */
	for (unsigned int i = 0; i < thread->watch.depth; i++)
		if (thread->watch.calls[i].return_pc == pc)
			return true;
	return false;
}
