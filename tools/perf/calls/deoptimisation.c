// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * When a JIT discards code, it rewrites the return addresses of all its open calls, and the
 * interpreter finishes each of them. So those returns match no call. Their target does not
 * show the frame either, if the function is recursive. Here we go by the names of the
 * runtime's own routines, or in a stripped V8 by what they do.
 */
#include "calls/deoptimisation.h"

#include <string.h>

#include "calls/stripped_v8.h"
#include "calls/tail_calls.h"

#define NEVER_RETURNS 1 /* as a return address, it matches no code */
#define V8_ENTRY "DeoptimizationEntry_"
#define HOTSPOT_INTERPRETER "Interpreter"
#define HOTSPOT_BLOB "DeoptimizationBlob"
/* HotSpot puts a method's handlers after its body, well past its entry points. */
#define MIN_HANDLER_OFFSET 64

/* Optimised code calls the entry, which never returns. All that follows are its tail calls. */
bool deoptimisation__is_in_v8(const struct stack *stack, const struct branch *unmatched_return)
{
	size_t start = stack__top_chain(stack);
	const struct frame *frame = &stack->frames.items[start];

	if (!start || frame->kind != FRAME_CALL || !is_generated(frame->site))
		return false;
	/* In a stripped V8, the entry shows itself by returning to a builtin and not to its caller. */
	if (frame->return_to == NEVER_RETURNS ||
	    (stripped_v8__is_builtin(unmatched_return->source) &&
	     stripped_v8__is_builtin(unmatched_return->target)))
		return true;
	return frame->path->symbol && frame->path->symbol->kind == SYMBOL_FUNCTION &&
	       strstr(frame->path->symbol->name, V8_ENTRY);
}

static bool has_resumed_function(const struct stack *stack, size_t start)
{
	for (size_t i = start + 1; i < stack->frames.count; i++)
		if (stack->frames.items[i].entered_inside)
			return true;
	return false;
}

/* The return address may have been rewritten to another place in the caller. */
static bool returns_to_caller(const struct frame *call, const struct branch *branch)
{
	return call->kind == FRAME_CALL &&
	       (call->return_to == branch->to ||
		(!is_unknown(branch->target) &&
		 function_at(call->site) == function_at(branch->target)));
}

/* Without names, any place in a builtin is taken for a start, unless a call returns there. */
static bool starts_builtin(const struct frame *call, const struct branch *branch)
{
	if (!stripped_v8__is_builtin(branch->target))
		return is_function_start(branch->target);
	return branch->to != call->return_to && !stripped_v8__ends_handlers(branch->target);
}

/*
 * V8 starts the bytecode handlers with a return address in the middle of the interpreted
 * function. So the first return enters that function, and the second ends the optimised call.
 * If functions were inlined, a return to the start of a builtin begins the same for the next.
 */
int deoptimisation__return_in_v8(struct stack *stack, const struct branch *branch)
{
	size_t start = stack__top_chain(stack), optimised = stack__chain_start(stack, start - 1);
	const struct frame *call = &stack->frames.items[optimised];
	bool to_start = starts_builtin(call, branch);
	int err;

	/* After the call of the entry lies another such call, which a rewritten address may name. */
	stack->frames.items[start].return_to = NEVER_RETURNS;
	if (to_start || !has_resumed_function(stack, start)) {
		err = stack__unwind(stack, start + 1) ?:
			      tail_calls__enter(stack, (struct location){ 0 }, stack->sample,
						branch);
		if (!err)
			stack__top(stack)->entered_inside = !to_start;
		return err ?: 1;
	}
	if (!optimised || !returns_to_caller(call, branch))
		return 0;
	return stack__return(stack, optimised) ?: 1;
}

static bool is_in(struct location at, const char *name)
{
	return is_generated(at) && !is_unknown(at) && !strcmp(at.symbol->name, name);
}

bool deoptimisation__leaves_in_hotspot(const struct stack *stack, const struct branch *jump,
				       struct candidate *found)
{
	size_t start = stack__top_chain(stack);
	const struct frame *call = &stack->frames.items[start];
	bool from_interpreter = is_in(jump->source, HOTSPOT_INTERPRETER);

	if (!start || call->kind != FRAME_CALL)
		return false;
	/* An exception: the blob handles it for the caller. */
	if (is_in(jump->target, HOTSPOT_BLOB)) {
		*found = (struct candidate){ .depth = start, .action = ACTION_ENTER };
		return from_interpreter || (jump->traits & TRAIT_PASSES_EXCEPTION);
	}
	/* A return, to the handler at the end of the caller's code. */
	*found = (struct candidate){ .depth = start, .action = ACTION_RETURN };
	return from_interpreter && !is_in(jump->target, HOTSPOT_INTERPRETER) &&
	       jump->target.offset > MIN_HANDLER_OFFSET &&
	       function_at(call->site) == function_at(jump->target);
}
