// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * We know the stack pointer only where a hint gave it: at each setjmp, and where a stack was
 * left. That is enough, since those are the places to which a program can come back. The code
 * at the target must fit too, so a hint that misleads finds nothing, and inference takes over.
 */
#include "calls/hints.h"

#include "calls/stripped_v8.h"
#include "machine/unwinder.h"

/* A switch may save a stack pointer that is above its own return address and registers. */
#define MAX_POPPED_BYTES 64

static bool has_hint(const struct call_stack *calls, enum stack_hint_kind kind)
{
	return calls->switched && calls->hint.kind == kind;
}

void hints__take(struct call_stack *calls, const struct stack_hint *hint)
{
	struct stack *stack = &calls->stack;

	if (hint->kind == HINT_LOAD || hint->kind == HINT_GOROUTINE) {
		calls->hint = *hint;
		calls->switched = true;
	} else if (hint->kind == HINT_SAVE) {
		stack->saved_pointer = hint->to;
		for (size_t i = stack->setjmp_sites.count;
		     i-- && stack->setjmp_sites.items[i].depth == stack__top_chain(stack);)
			if (stack->setjmp_sites.items[i].return_to == stack__top(stack)->return_to)
				stack->setjmp_sites.items[i].pointer = hint->to;
	}
}

static void add(struct hinted *hinted, struct candidate candidate)
{
	if (hinted->count < ARRAY_SIZE(hinted->items))
		hinted->items[hinted->count++] = candidate;
}

/* The hinted goroutine is parked, or on a thread that is still in the scheduler that it called. */
static bool find_goroutine(const struct call_stack *calls, struct candidate *found)
{
	const struct resume_point *point = parking__find(calls->parking, RESUME_AS_GOROUTINE,
							 calls->hint.to);

	*found = point ? point->candidate : (struct candidate){ 0 };
	for (const struct scheduling_thread *thread = parking__threads(calls->parking);
	     thread && !point; thread = LIST_NEXT(thread, link))
		if (thread->stack != &calls->stack && thread->stack->goroutine == calls->hint.to)
			found->other_thread = thread->stack;
	return found->parked || found->other_thread;
}

/* The index of the @count-th call from the top that returns to @return_to; 0 if there is none. */
static size_t find_call(const struct stack *stack, uint64_t return_to, size_t count)
{
	for (size_t i = stack->frames.count; i-- > 1;)
		if (stack->frames.items[i].kind == FRAME_CALL &&
		    stack->frames.items[i].return_to == return_to && !--count)
			return i;
	return 0;
}

static void add_goroutine(struct hinted *hinted, const struct call_stack *calls, uint64_t target)
{
	struct candidate candidate = { 0 };

	if (calls->stack.goroutine != calls->hint.to && !find_goroutine(calls, &candidate))
		return;
	candidate.depth = find_call(candidate__stack(&candidate, calls), target, 1);
	candidate.action = ACTION_RETURN;
	if (candidate.depth)
		add(hinted, candidate);
}

static void add_own_setjmp_site(struct hinted *hinted, const struct call_stack *calls,
				uint64_t target)
{
	const struct setjmp_site *sites = calls->stack.setjmp_sites.items;

	for (size_t i = calls->stack.setjmp_sites.count; i-- && !hinted->count;)
		if (sites[i].pointer == calls->hint.to && sites[i].return_to == target)
			add(hinted, (struct candidate){ .depth = sites[i].depth });
}

/* Whether a parked stack's resume point leads to the target of the jump. */
static bool fits(const struct resume_point *point, enum resume_kind kind, const struct branch *jump,
		 struct candidate *candidate)
{
	const struct stack *stack = &point->candidate.parked->stack;

	*candidate = point->candidate;
	if (kind == RESUME_AT_SETJMP_POINTER) {
		for (size_t i = stack->setjmp_sites.count; i--;)
			if (stack->setjmp_sites.items[i].depth == candidate->depth &&
			    stack->setjmp_sites.items[i].return_to == jump->to)
				return true;
		return false;
	}
	if (stack__top(stack)->return_to == jump->to) {
		candidate->depth = stack__top_chain(stack);
		candidate->action = ACTION_RETURN;
		return true;
	}
	return !is_unknown(jump->target) && !is_function_start(jump->target) &&
	       stack__top(stack)->path->symbol == function_at(jump->target);
}

/*
 * Several stacks may have been left at one address: the older ones were abandoned, or else
 * coroutines share that memory by copying. It matters only if their calls differ.
 */
static void add_parked(struct hinted *hinted, const struct call_stack *calls, enum resume_kind kind,
		       uint64_t pointer, const struct branch *jump)
{
	const struct resume_point *point = parking__find_newest(calls->parking, kind, pointer);
	const struct call_path *newest = NULL;
	struct candidate candidate;

	for (size_t i = 0; point && i < ARRAY_SIZE(hinted->items);
	     i++, point = TAILQ_PREV(point, resume_queue, link)) {
		const struct call_path *path = stack__top(&point->candidate.parked->stack)->path;

		if (path == newest || !fits(point, kind, jump, &candidate))
			continue;
		add(hinted, candidate);
		newest = newest ?: path;
	}
}

/* An exception of V8's. The interpreter's handler takes the place of the outermost call. */
static void add_cut(struct hinted *hinted, const struct call_stack *calls,
		    const struct branch *jump)
{
	const struct stack *stack = &calls->stack;
	size_t index = find_call(stack, calls->hint.cut_return, calls->hint.cut_count);
	struct candidate in_handler = { .depth = index + 1, .action = ACTION_ENTER };
	struct location site;

	if (!index)
		return;
	site = stack->frames.items[index].site;
	if (stripped_v8__throws_to_builtin(jump)) {
		bool is_interpreted = is_generated(site) || stripped_v8__calls_handlers(site);

		add(hinted, is_interpreted ? in_handler : (struct candidate){ .depth = index });
	} else if (is_function_start(jump->target)) {
		if (jump->traits & TRAIT_TO_FRAME_USER)
			add(hinted, in_handler);
	} else if (is_generated(jump->target) && function_at(site) == function_at(jump->target)) {
		add(hinted, (struct candidate){ .depth = index });
	}
}

/*
 * An exception of libgcc's: adds up the sizes of the frames until they reach the handler's.
 * LuaJIT needs this, since its interpreter has no landing pads and may be open several times.
 */
static void add_catcher(struct hinted *hinted, const struct call_stack *calls,
			const struct branch *jump)
{
	const struct stack *stack = &calls->stack;
	size_t index = stack__top_chain(stack);
	uint64_t left = calls->hint.thrown_size;
	struct candidate catcher;

	while (left && index && stack->frames.items[index].kind == FRAME_CALL) {
		uint64_t size = location__frame_size(stack->frames.items[index].site);

		if (!size || size > left)
			return;
		left -= size;
		index = stack__chain_start(stack, index - 1);
	}
	if (!index || stack->frames.items[index].kind != FRAME_CALL)
		return;
	catcher = (struct candidate){ .depth = index };
	/* With symbols, each part of LuaJIT's interpreter is a function of its own. */
	if (is_function_start(jump->target))
		catcher.action = ACTION_ENTER;
	else if (function_at(stack->frames.items[index].site) != function_at(jump->target))
		return;
	add(hinted, catcher);
}

struct hinted hints__find(const struct call_stack *calls, const struct branch *jump)
{
	struct hinted hinted = { .count = 0 };

	if (has_hint(calls, HINT_GOROUTINE))
		add_goroutine(&hinted, calls, jump->to);
	if (!has_hint(calls, HINT_LOAD))
		return hinted;
	if (calls->hint.thrown_size) {
		add_catcher(&hinted, calls, jump);
		return hinted;
	}
	add_own_setjmp_site(&hinted, calls, jump->to);
	for (size_t popped = 0; !hinted.count && popped <= MAX_POPPED_BYTES; popped += 8)
		add_parked(&hinted, calls, RESUME_AT_POINTER, calls->hint.to - popped, jump);
	if (!hinted.count)
		add_parked(&hinted, calls, RESUME_AT_SETJMP_POINTER, calls->hint.to, jump);
	if (!hinted.count && calls->hint.cut_count)
		add_cut(&hinted, calls, jump);
	return hinted;
}

bool hints__rule_out(const struct call_stack *calls, const struct stack *stack)
{
	return has_hint(calls, HINT_GOROUTINE) && stack->goroutine != calls->hint.to &&
	       (stack->goroutine || calls->stack.goroutine == calls->hint.to);
}

void hints__leave_stack(struct call_stack *calls)
{
	calls->stack.left_at = has_hint(calls, HINT_LOAD) ? calls->hint.from : 0;
}

/* Go reuses the descriptor of a goroutine that has ended, so any other stack with this one is over. */
int hints__enter_stack(struct call_stack *calls)
{
	struct candidate ended;

	if (!has_hint(calls, HINT_GOROUTINE) || calls->stack.goroutine == calls->hint.to)
		return 0;
	calls->stack.goroutine = calls->hint.to;
	if (!find_goroutine(calls, &ended))
		return 0;
	if (ended.parked)
		return parking__end_stack(calls->parking, ended.parked);
	ended.other_thread->goroutine = 0;
	ended.other_thread->role = STACK_FINISHED;
	return 0;
}
