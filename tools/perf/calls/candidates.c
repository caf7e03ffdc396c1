// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Unless a hint settles it (hints.c), we go by the target of the jump. The evidence, strongest first:
 *
 * 1. A parked stack was waiting to return there: a coroutine switch. Or some stack has
 *    called its scheduler from there, as a goroutine does.
 * 2. A call of setjmp returned there before: a longjmp.
 * 3. A function starts there: a new coroutine, for which there is no candidate. But code
 *    that starts by using its caller's frame goes on with an old one: V8's or
 *    LuaJIT's catch.
 * 4. An open call has its landing pad there, or returns there: an exception.
 * 5. The function is on the stack, or a parked stack stopped in it.
 *
 * A JIT keeps to no calling convention. It calls by "push; jmp", returns by a jump, enters
 * functions in their middle, and rebuilds frames. There, step 5 prefers to keep frames: one
 * too many is ended by the next return that matches, but one too few detaches all that follows.
 */
#include "calls/candidates.h"

#include "base/text.h"
#include "calls/deoptimisation.h"
#include "calls/hints.h"
#include "calls/stripped_v8.h"
#include "calls/tail_calls.h"
#include "machine/unwinder.h"

/* An adapter between calling conventions takes at most this many branches. */
#define MAX_ADAPTER_BRANCHES 16
#define HOTSPOT_ADAPTERS "I2C/C2I adapters"
/* A JIT's function may have a second entry, after a check of its receiver's class. */
#define MAX_ENTRY_OFFSET 64

struct search {
	const struct call_stack *calls;
	const struct stack *stack; /* the current one */
	const struct branch *jump;
	size_t returns;
	struct choice choice;
};

/* Whether a JIT's code takes the branch, is its target, or has called the function that takes it. */
static bool is_in_runtime(const struct stack *stack, const struct branch *branch)
{
	return is_generated(branch->source) || is_generated(branch->target) ||
	       is_generated(stack->frames.items[stack__top_chain(stack)].site);
}

static bool fits_returns_ahead(const struct search *search, const struct candidate *candidate)
{
	const struct stack *stack = candidate__stack(candidate, search->calls);
	const struct frame *frames = stack->frames.items;
	size_t depth = candidate->depth;

	for (size_t i = 0; i < search->returns; i++) {
		while (depth && !frame__is_call(&frames[depth - 1]))
			depth--;
		if (!depth)
			break;
		depth = stack__chain_start(stack, depth - 1);
		if (frames[depth].return_to == ANY_ADDRESS)
			break;
		if (frames[depth].return_to != search->calls->ahead.returns.items[i])
			return false;
	}
	return true;
}

static bool wants_more(const struct search *search)
{
	return search->choice.count < 2;
}

static bool is_ruled_out(const struct search *search, const struct candidate *candidate)
{
	return hints__rule_out(search->calls, candidate__stack(candidate, search->calls));
}

static void consider(struct search *search, struct candidate candidate)
{
	struct choice *choice = &search->choice;

	if (!wants_more(search) || is_ruled_out(search, &candidate) ||
	    !fits_returns_ahead(search, &candidate))
		return;
	if (choice->count++)
		choice->second = candidate;
	else
		choice->best = candidate;
}

/* Strong evidence, which the returns ahead need not confirm. */
static void settle_on(struct search *search, struct candidate candidate)
{
	if (!is_ruled_out(search, &candidate))
		search->choice = (struct choice){ .best = candidate, .count = 1 };
}

static void consider_parked(struct search *search, enum resume_kind kind, uint64_t key)
{
	for (const struct resume_point *point = parking__find(search->calls->parking, kind, key);
	     point && wants_more(search); point = TAILQ_NEXT(point, link))
		consider(search, point->candidate);
}

static void consider_scheduler_call(struct search *search, struct stack *other_thread)
{
	const struct stack *stack = other_thread ?: search->stack;

	for (size_t index = stack->frames.count; (index = stack__scheduler_call(stack, index));)
		if (stack->frames.items[index].return_to == search->jump->to)
			consider(search, (struct candidate){ .other_thread = other_thread,
							     .depth = index,
							     .action = ACTION_RETURN });
}

/* The thread that put a goroutine to sleep may still be in the scheduler, with its frames. */
static void consider_goroutines(struct search *search)
{
	consider_parked(search, RESUME_BY_JUMP, search->jump->to);
	for (const struct scheduling_thread *thread = parking__threads(search->calls->parking);
	     thread && wants_more(search); thread = LIST_NEXT(thread, link))
		if (thread->stack != search->stack)
			consider_scheduler_call(search, thread->stack);
	consider_scheduler_call(search, NULL);
}

static void consider_setjmp_sites(struct search *search)
{
	const struct setjmp_site *sites = search->stack->setjmp_sites.items;

	for (size_t i = search->stack->setjmp_sites.count; i-- && wants_more(search);)
		if (sites[i].return_to == search->jump->to)
			consider(search, (struct candidate){ .depth = sites[i].depth });
	consider_parked(search, RESUME_BY_LONGJMP, search->jump->to);
}

/* V8's catch goes on in some open call. Only the returns that follow can show in which. */
static void consider_every_call(struct search *search)
{
	const struct stack *stack = search->stack;

	for (size_t i = stack->frames.count; i-- && wants_more(search);) {
		const struct frame *frame = &stack->frames.items[i];

		if (frame->kind == FRAME_CALL && frame->return_to != ANY_ADDRESS)
			consider(search,
				 (struct candidate){ .depth = i + 1, .action = ACTION_ENTER });
	}
}

/* Whether an exception that leaves @frame is caught, or cleaned up after, at @target. */
static bool has_landing_pad(const struct frame *frame, struct location target)
{
	return function_at(frame->site) == function_at(target) &&
	       dso__landing_pad(target.symbol->dso, location__address(frame->site)) ==
		       location__address(target);
}

/* Landing pads come first, because one may lie just after a call that never returns. */
static void find_open_call(struct search *search)
{
	const struct frame *frames = search->stack->frames.items;
	const struct branch *jump = search->jump;
	size_t count = search->stack->frames.count;

	for (size_t i = is_unknown(jump->target) || is_generated(jump->target) ? 0 : count; i--;) {
		if (has_landing_pad(&frames[i], jump->target)) {
			settle_on(search, (struct candidate){ .depth = i });
			return;
		}
	}
	for (size_t i = jump->to == ANY_ADDRESS ? 0 : count; i--;) {
		if (frames[i].kind == FRAME_CALL && frames[i].return_to == jump->to) {
			settle_on(search,
				  (struct candidate){ .depth = i, .action = ACTION_RETURN });
			return;
		}
	}
}

/* The frames in which the target's function has made a call that is still open. */
static void consider_callers(struct search *search)
{
	const struct symbol *function = function_at(search->jump->target);

	for (size_t i = search->stack->frames.count; i-- && wants_more(search);)
		if (function_at(search->stack->frames.items[i].site) == function)
			consider(search, (struct candidate){ .depth = i });
}

/* The nearest frame, within generated code, in which the target's function has jumped away. */
static size_t find_jumper(const struct search *search)
{
	const struct frame *frames = search->stack->frames.items;

	for (size_t i = search->stack->frames.count; i--;) {
		if (frames[i].kind == FRAME_TAIL_CALL &&
		    frames[i - 1].path->symbol == function_at(search->jump->target))
			return i;
		if (frames[i].kind == FRAME_CALL && !is_generated(frames[i].site))
			break;
	}
	return 0;
}

/* An adapter is short, or else known by name: HotSpot's may call the JVM to patch its caller. */
static bool is_in_adapter(const struct stack *stack, const struct branch *jump)
{
	return stack->counts.branches - stack__top(stack)->start.branches <= MAX_ADAPTER_BRANCHES ||
	       (!is_unknown(jump->source) &&
		text__after(jump->source.symbol->name, HOTSPOT_ADAPTERS));
}

static void consider_in_runtime(struct search *search)
{
	const struct stack *stack = search->stack;
	const struct branch *jump = search->jump;
	size_t start = stack__top_chain(stack);
	struct location site = stack->frames.items[start].site;
	struct candidate enter = { .depth = stack->frames.count, .action = ACTION_ENTER };
	bool is_return = branch__is_plain(jump, BRANCH_RETURN);
	bool throws = search->calls->switched && !is_generated(jump->source);
	size_t jumper;

	/* A trace that began in the middle of the stack: the caller was never seen. */
	if (is_return && stack->frames.items[start].return_to == ANY_ADDRESS)
		return;
	if (!is_return && !throws && is_in_adapter(stack, jump)) {
		settle_on(search, enter);
		return;
	}
	/* Back to the caller's function: to its exception handler, or to its entry for a recursive call. */
	if (!throws && function_at(site) == function_at(jump->target)) {
		bool is_entry = !is_return && jump->target.offset <= MAX_ENTRY_OFFSET;

		settle_on(search, is_entry ? enter : (struct candidate){ .depth = start });
		return;
	}
	jumper = is_return ? find_jumper(search) : 0;
	/* Deoptimisation: a stub returns, but to the interpreter, which takes its caller's place. */
	if (is_return && start + 1 == stack->frames.count && is_generated(site)) {
		if (jumper && jumper > stack__chain_start(stack, start - 1))
			settle_on(search, (struct candidate){ .depth = jumper });
		else
			settle_on(search,
				  (struct candidate){ .depth = start, .action = ACTION_ENTER });
		return;
	}
	if (jumper)
		consider(search, (struct candidate){ .depth = jumper });
	if (!throws)
		consider(search, enter);
	/* Without a new stack pointer, a jump cannot skip frames. */
	if (!jumper && (is_return || search->calls->switched))
		consider_callers(search);
	if (!search->choice.count)
		consider(search, enter);
}

/* An unwinder's jump to a handler that has a symbol of its own, as LuaJIT's has. */
static bool is_named_handler(const struct branch *jump)
{
	return (jump->traits & TRAIT_AFTER_POP) && !is_generated(jump->target) &&
	       dso__frame_state(jump->target.symbol->dso, location__address(jump->target)) ==
		       FRAME_LIVE;
}

/* The handler goes on in a frame of the size that it expects. */
static void consider_frames_for_handler(struct search *search)
{
	struct location handler = search->jump->target;
	uint64_t size = location__frame_size(handler);

	for (size_t i = search->stack->frames.count; size && i-- > 1 && wants_more(search);) {
		const struct frame *frame = &search->stack->frames.items[i];

		if (frame->kind == FRAME_CALL && frame->site.symbol &&
		    frame->site.symbol->dso == handler.symbol->dso &&
		    location__frame_size(frame->site) == size)
			consider(search, (struct candidate){ .depth = i, .action = ACTION_ENTER });
	}
}

static void consider_function_start(struct search *search)
{
	const struct stack *stack = search->stack;
	/* LuaJIT's compiled code jumps to a routine that frees its stack and resumes the interpreter. */
	bool leaves_jit = is_generated(stack__top(stack)->site);

	if (!search->calls->switched)
		return;
	if ((search->jump->traits & TRAIT_TO_FRAME_USER) && !is_generated(search->jump->source))
		consider_every_call(search);
	else if (is_named_handler(search->jump))
		consider_frames_for_handler(search);
	else if (leaves_jit || is_in_runtime(stack, search->jump))
		settle_on(search, (struct candidate){ .depth = stack->frames.count,
						      .action = ACTION_ENTER });
}

static void consider_by_function(struct search *search)
{
	const struct branch *jump = search->jump;
	const struct symbol *function = function_at(jump->target);
	bool in_runtime = function && is_in_runtime(search->stack, jump);
	size_t depth = tail_calls__find(search->stack, function);
	struct candidate caller;

	if (deoptimisation__leaves_in_hotspot(search->stack, jump, &caller)) {
		settle_on(search, caller);
		return;
	}
	if (search->calls->switched && !in_runtime && !is_unknown(jump->target))
		consider_parked(search, RESUME_IN_FUNCTION, (uintptr_t)function);
	if (search->choice.count)
		return;
	/* The function that jumped away comes back: it had pushed its own return address. */
	if (depth && (in_runtime || !(search->calls->switched || (jump->flags & BRANCH_RETURN))))
		settle_on(search, (struct candidate){ .depth = depth });
	else if (in_runtime)
		consider_in_runtime(search);
	else if (!is_unknown(jump->target))
		consider_callers(search);
}

struct choice candidates__choose(const struct call_stack *calls, const struct branch *branch,
				 size_t returns)
{
	struct search search = { calls, &calls->stack, branch, returns, { .count = 0 } };
	struct hinted hinted = hints__find(calls, branch);

	if (hinted.count == 1)
		settle_on(&search, hinted.items[0]);
	for (size_t i = 0; hinted.count > 1 && i < hinted.count; i++)
		consider(&search, hinted.items[i]);
	if (hinted.count)
		return search.choice;
	consider_parked(&search, RESUME_BY_RETURN, branch->to);
	if (calls->switched && !branch__is_plain(branch, BRANCH_RETURN))
		consider_goroutines(&search);
	if (!search.choice.count && stack__top(&calls->stack)->return_to != branch->to)
		consider_setjmp_sites(&search);
	if (search.choice.count)
		return search.choice;
	if (calls->switched && stripped_v8__throws_to_builtin(branch)) {
		consider_every_call(&search);
		return search.choice;
	}
	if (is_function_start(branch->target)) {
		consider_function_start(&search);
		return search.choice;
	}
	find_open_call(&search);
	if (!search.choice.count)
		consider_by_function(&search);
	return search.choice;
}
