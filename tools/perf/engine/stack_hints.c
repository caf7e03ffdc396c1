// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/stack_hints.h"

#include "abi/remark.h"
#include "abi/stack_hint.h"
#include "engine/code/instruction.h"
#include "engine/core/log.h"
#include "engine/core/user.h"
#include "engine/watch.h"

/* A stack pointer that moves further has gone to another stack. */
#define CUT_SIZE_MAX (256UL << 20)

/* What a frame pointer points to. */
struct frame_link {
	uint64_t caller, return_to;
};

/*
 * Follows the frame pointers from @frame until they pass the place that the stack is cut to.
 * Sets cut_return to the outermost return address. cut_count counts the frames that return to the
 * old cut_return, so it takes a second walk to get that right.
 */
static void walk_cut_frames(struct stack_hint *hint, uint64_t frame)
{
	uint64_t wanted = hint->cut_return, lowest = hint->from;
	struct frame_link link;

	for (hint->cut_count = 0; frame < hint->to; frame = link.caller) {
		if (frame < lowest || frame % sizeof(frame) ||
		    !user__read(&link, frame, sizeof(link))) {
			hint->cut_return = hint->cut_count = 0;
			return;
		}
		hint->cut_return = link.return_to;
		hint->cut_count += link.return_to == wanted;
		lowest = frame + sizeof(link);
	}
}

static void post(struct thread *thread, struct stack_hint hint)
{
	struct engine_message message = { .type = ENGINE_REMARK,
					  .number = REMARK_STACK_HINT,
					  .payload_size = sizeof(hint) };

	log__post(thread, message, &hint);
}

static void post_load(struct thread *thread, uint64_t to)
{
	const uint64_t *general = thread->registers.general;
	struct stack_hint hint = { .from = general[RSP], .to = to, .kind = HINT_LOAD };

	hint.thrown_size = thread->thrown_size;
	thread->thrown_size = 0;
	if (to - hint.from <= CUT_SIZE_MAX)
		walk_cut_frames(&hint, general[RBP]);
	if (hint.cut_return)
		walk_cut_frames(&hint, general[RBP]);
	post(thread, hint);
}

static void save(struct thread *thread, unsigned int destination)
{
	uint64_t *general = thread->registers.general;
	uint64_t of_caller = general[RSP] + sizeof(uint64_t);

	/* With --only, each window is decoded on its own. */
	if (thread->saved_stack != of_caller || thread->process->wants & ENGINE_WANTS_ONLY)
		post(thread, (struct stack_hint){ .to = of_caller, .kind = HINT_SAVE });
	general[destination] = thread->saved_stack = of_caller;
}

void stack_hints__emulate(struct thread *thread, const struct exit *exit, uint64_t operand)
{
	uint64_t *general = thread->registers.general, from = general[RSP];
	bool is_go = exit->instruction_kind == INSTRUCTION_RUN_GOROUTINE;
	bool wants_hint = thread__wants_hints(thread);

	if (exit->instruction_kind == INSTRUCTION_SAVE_STACK) {
		save(thread, exit->displacement);
		thread->registers.rip += exit->length;
		return;
	}
	if (exit->instruction_kind == INSTRUCTION_FIND_HANDLER_STACK) {
		thread->thrown_size = general[RCX];
		general[RCX] += general[RBP] + sizeof(uint64_t);
		thread->registers.rip += exit->length;
		return;
	}
	if (wants_hint && is_go)
		post(thread, (struct stack_hint){ .to = general[GOROUTINE_REGISTER],
						  .kind = HINT_GOROUTINE });
	else if (wants_hint)
		post_load(thread, operand);
	general[RSP] = operand;
	thread->registers.rip += exit->length;
	if (is_go)
		watch__run_goroutine(thread);
	else
		watch__switch_stack(thread, from);
}
