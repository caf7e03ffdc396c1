// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The translation of a site begins with an exit, so the engine sees each entry, whether by a
 * call, a tail call or a signal. It then makes sure that it will see the return too, from
 * whichever function: the shadow stack is made to miss, and a trap pad catches the lookup of
 * the return address. The program's stack is never changed.
 *
 * A window is the outermost call of a function of --only. Outside its windows a thread is
 * muted: it runs a second translation of the code, which logs nothing.
 *
 * When a thread switches to another coroutine, its open calls are suspended: their time runs
 * on, but the window is closed until some thread switches back.
 */
#include "engine/watch.h"

#include "abi/remark.h"
#include "engine/capture.h"
#include "engine/code/sites.h"
#include "engine/code/translate.h"
#include "engine/core/log.h"
#include "engine/core/user.h"
#include "engine/suspended.h"

/* A stack pointer that drops further than this has gone to another stack. */
#define STACK_DROP_MAX PAGE_SIZE
/* A call's id is the time of its entry, with this many bits of its thread's id. */
#define ID_THREAD_BITS 12

/* The start of Go's description of a goroutine. */
struct go_stack {
	uint64_t start, end;
};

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

static void post_time(struct thread *thread, const struct watched_call *call, bool has_returned)
{
	struct timed_call timed = { call->id, has_returned };
	struct engine_message message = { .type = ENGINE_TIMED,
					  .number = call->site->trigger,
					  .payload_size = sizeof(timed) };

	if (!(call->site->roles & SITE_TRIGGER))
		return;
	message.value = thread__program_ticks(thread) - call->started;
	if ((int64_t)message.value > 0)
		log__post(thread, message, &timed);
}

static void end_innermost(struct thread *thread, bool has_returned)
{
	struct watch *watch = &thread->watch;

	post_time(thread, innermost(thread), has_returned);
	if (watch->window_depth == watch->depth--)
		watch->window_depth = 0;
}

static void post_key(struct thread *thread, enum remark_type type, uint64_t key)
{
	struct engine_message remark = { .type = ENGINE_REMARK,
					 .number = type,
					 .payload_size = key ? sizeof(key) : 0 };

	log__post(thread, remark, &key);
}

/* @key is that of the suspended calls, or 0 if the window has ended. */
static void leave_window(struct thread *thread, uint64_t key)
{
	log__interrupt(thread, 0);
	post_key(thread, REMARK_WINDOW_LEFT, key);
	watch__update_muting(thread);
	log__say(thread, ENGINE_RESUME, 0);
}

static void abandon_innermost(struct thread *thread)
{
	bool is_window = thread->watch.window_depth == thread->watch.depth;

	end_innermost(thread, false);
	if (is_window)
		leave_window(thread, 0);
}

/* Returns whether the thread is on the stack of @goroutine. */
static bool read_go_stack(const struct thread *thread, uint64_t goroutine, struct go_stack *stack)
{
	uint64_t rsp = thread->registers.general[RSP];

	return user__read(stack, goroutine, sizeof(*stack)) && rsp >= stack->start &&
	       rsp < stack->end;
}

/* Go copies a stack to resize it. Returns whether the thread is on the stack of @call. */
static bool follow_go_stack(struct thread *thread, const struct watched_call *call)
{
	uint64_t goroutine = call->goroutine;
	struct watch *watch = &thread->watch;
	struct go_stack stack;

	if (!read_go_stack(thread, goroutine, &stack))
		return false;
	if (stack.end == call->stack_end)
		return true;
	for (struct watched_call *each = watch->calls; each < watch->calls + watch->depth; each++)
		if (each->goroutine == goroutine) {
			each->rsp += stack.end - each->stack_end;
			each->stack_end = stack.end;
		}
	return true;
}

static bool is_on_signal_stack(const struct thread *thread, uint64_t address)
{
	const stack_t *stack = &thread->signals.alternate_stack;

	return address - (uint64_t)stack->ss_sp < stack->ss_size;
}

/* An unwinder puts its handler's address where the return address was, and pops it from there. */
static bool is_left(struct thread *thread, const struct watched_call *call)
{
	uint64_t rsp = thread->registers.general[RSP], return_pc;

	/* Go runs C and parts of its runtime on another stack, and comes back. */
	if (call->goroutine && !follow_go_stack(thread, call))
		return false;
	if (is_on_signal_stack(thread, rsp) != is_on_signal_stack(thread, call->rsp))
		return is_on_signal_stack(thread, call->rsp);
	return rsp > call->rsp || !user__read(&return_pc, call->rsp, sizeof(return_pc)) ||
	       return_pc != call->return_pc;
}

void watch__check_stack(struct thread *thread)
{
	while (thread->watch.depth && is_left(thread, innermost(thread)))
		abandon_innermost(thread);
}

static void abandon_all(struct thread *thread)
{
	while (thread->watch.depth)
		abandon_innermost(thread);
}

/* @may_have_ended: the jump could be a longjmp, and then there will be no later word of them. */
static void suspend(struct thread *thread, uint64_t key, bool may_have_ended)
{
	struct watch *watch = &thread->watch;
	bool has_window = watch->window_depth;

	if (!watch->depth)
		return;
	for (unsigned int i = watch->depth; may_have_ended && i--;)
		if (!watch->calls[i].was_resumed)
			post_time(thread, &watch->calls[i], false);
	for (unsigned int i = 0; i < watch->depth; i++)
		watch->calls[i].started += thread->engine_ticks;
	if (!suspended__add(watch, key))
		log__say(thread, ENGINE_TIMED, ENGINE_TOO_MANY_SUSPENDED);
	watch->depth = watch->window_depth = 0;
	if (has_window)
		leave_window(thread, key);
}

/* The calls of @key are in the thread again, unless that is 0. */
static void resume(struct thread *thread, uint64_t key)
{
	struct watch *watch = &thread->watch;

	if (!key)
		return;
	for (unsigned int i = 0; i < watch->depth; i++) {
		/* The calls around a window return in muted code, so their traps go there. */
		if (i + 1 == watch->window_depth) {
			watch__update_muting(thread);
			post_key(thread, REMARK_WINDOW_RESUMED, key);
		}
		watch->calls[i].started -= thread->engine_ticks;
		watch->calls[i].was_resumed = true;
		translate__trap_jumps(thread, watch->calls[i].return_pc);
	}
	log__say(thread, thread->log.inside ? ENGINE_AT : ENGINE_RESUME, 0);
	watch__check_stack(thread);
}

void watch__switch_stack(struct thread *thread, uint64_t from)
{
	struct watch *watch = &thread->watch;
	const struct watched_call *outermost = watch->calls;
	uint64_t to = thread->registers.general[RSP];

	if (watch->depth && !outermost->goroutine && !innermost(thread)->goroutine &&
	    !is_on_signal_stack(thread, from) &&
	    (to > outermost->rsp || to + STACK_DROP_MAX < from))
		suspend(thread, from, to > outermost->rsp);
	watch__check_stack(thread);
	if (!watch->depth)
		resume(thread, suspended__take_at(watch, to));
}

void watch__run_goroutine(struct thread *thread)
{
	uint64_t goroutine = thread->registers.general[GOROUTINE_REGISTER];

	/* Any calls that are open are the scheduler's own, and it never goes back to them. */
	abandon_all(thread);
	resume(thread, suspended__take_goroutine(&thread->watch, goroutine));
}

void watch__enter(struct thread *thread)
{
	const uint64_t *general = thread->registers.general;
	struct watch *watch = &thread->watch;
	struct watched_call call = { .rsp = general[RSP] };
	struct go_stack stack;
	unsigned int roles;

	watch__check_stack(thread);
	call.site = sites__find(thread, thread->registers.rip);
	if (call.site && call.site->roles & SITE_GO_YIELDS)
		suspend(thread, general[GOROUTINE_REGISTER], false);
	if (!call.site || call.site->roles == SITE_GO_YIELDS ||
	    !user__read(&call.return_pc, call.rsp, sizeof(call.return_pc)))
		return;
	if (call.site->is_go && read_go_stack(thread, general[GOROUTINE_REGISTER], &stack)) {
		call.goroutine = general[GOROUTINE_REGISTER];
		call.stack_end = stack.end;
	}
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
	call.id = (call.started + thread->engine_ticks) << ID_THREAD_BITS |
		  thread->tid % (1 << ID_THREAD_BITS);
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
		end_innermost(thread, true);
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
