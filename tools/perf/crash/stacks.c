// SPDX-License-Identifier: GPL-2.0-or-later
#include "crash/stacks.h"

#include "base/text.h"
#include "crash/place.h"

/* The middle of a deep stack is left out: this many frames are shown at each end. */
#define FRAMES_AT_EACH_END 32

/* The frame to show at @index of @count, which is a later one where the middle is left out. */
static size_t skip_middle(FILE *out, size_t index, size_t count)
{
	if (index != FRAMES_AT_EACH_END || count <= index + FRAMES_AT_EACH_END + 1)
		return index;
	fprintf(out, "       ... %zu more frames ...\n", count - index - FRAMES_AT_EACH_END);
	return count - FRAMES_AT_EACH_END;
}

static void print_function(FILE *out, size_t depth, struct location at, uint64_t ip)
{
	fprintf(out, "  #%-3zu ", depth);
	if (at.symbol && at.symbol->kind != SYMBOL_UNKNOWN)
		text__print(out, at.symbol->name);
	else
		place__print(out, at, ip);
	place__print_source(out, at);
}

static void print_traced_frame(FILE *out, const struct crash_history *history,
			       const struct crash *crash, size_t depth)
{
	const struct call *call = &history->stack.items[depth];
	struct location at = depth ? call[-1].site : crash->at;

	/* After a return to a corrupt address, the crash lies outside the innermost function. */
	if (!at.symbol || at.symbol->function != call->path->symbol)
		at = (struct location){ call->path->symbol, 0 };
	print_function(out, depth, at, call->path->ip);
	fputs(call->flags & CALL_IS_JUMP ? " (tail call)\n" : "\n", out);
}

/* Prints the frames from @first on, and numbers them from @depth. */
static void print_real_frames(FILE *out, const struct core_stack *stack, size_t first, size_t depth)
{
	size_t count = stack->frames.count - first;

	for (size_t i = 0; (i = skip_middle(out, i, count)) < count; i++) {
		const struct core_frame *frame = &stack->frames.items[first + i];

		if (frame->is_signal_return)
			fprintf(out, "  #%-3zu (a signal arrived)", depth + i);
		else
			print_function(out, depth + i, frame->at, frame->address);
		fputc('\n', out);
	}
	if (!stack->is_complete)
		fputs("       ... the stack cannot be unwound further ...\n", out);
}

static const struct symbol *function_of(const struct core_frame *frame)
{
	return frame->at.symbol ? frame->at.symbol->function : NULL;
}

/*
 * How many of the real frames the trace has too; 0 if the two disagree, as they do when the real
 * stack is overwritten. It has no frame for a function that made a tail call.
 */
static size_t count_shared_frames(const struct crash_history *history,
				  const struct core_stack *real)
{
	const struct call *calls = history->stack.items;
	size_t shared = 0;

	for (size_t i = 0; i < history->stack.count; i++) {
		if (i && calls[i - 1].flags & CALL_IS_JUMP)
			continue;
		while (shared < real->frames.count && real->frames.items[shared].is_signal_return)
			shared++;
		if (shared == real->frames.count ||
		    function_of(&real->frames.items[shared]) != calls[i].path->symbol)
			return 0;
		shared++;
	}
	return shared;
}

static const struct core_stack *find_stack(const core_stacks *real, int32_t tid)
{
	vector__for_each(stack, real)
		if (stack->tid == tid)
			return stack;
	return NULL;
}

void stacks__print_crashed(FILE *out, const struct crash_history *history,
			   const struct crash *crash, const core_stacks *real)
{
	const struct core_stack *stack = find_stack(real, crash->thread->tid);
	size_t count = history->stack.count;
	size_t shared = stack ? count_shared_frames(history, stack) : 0;

	fputs("\nCall stack as the trace shows it, innermost first:\n", out);
	for (size_t depth = 0; (depth = skip_middle(out, depth, count)) < count; depth++)
		print_traced_frame(out, history, crash, depth);
	if (!stack || shared == stack->frames.count || (count && !shared))
		return;
	fputs("Older than the trace, from the stack in the core:\n", out);
	print_real_frames(out, stack, shared, count);
}

void stacks__print_others(FILE *out, const struct crash *crash, const core_stacks *real)
{
	vector__for_each(stack, real) {
		const struct thread *thread = machine__find_thread(crash->thread->machine,
								   stack->tid);

		if (stack->tid == crash->thread->tid)
			continue;
		fprintf(out, "\nThread %d", stack->tid);
		if (thread) {
			fputs(" (", out);
			text__print(out, thread->comm->name);
			fputc(')', out);
		}
		fputs(", from its stack in the core:\n", out);
		print_real_frames(out, stack, 0, 0);
	}
}
