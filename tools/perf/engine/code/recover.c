// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/code/recover.h"

#include "engine/code/branches.h"
#include "engine/watch.h"

#define LAHF_FLAGS 0xd5UL

static uint64_t *stack_top(const struct thread *thread)
{
	return (uint64_t *)thread->registers.general[RSP];
}

static void restore_spills(struct thread *thread, unsigned int spills, unsigned int scratch)
{
	uint64_t *general = thread->registers.general, *rflags = &thread->registers.rflags;

	if (spills & SPILLED_FLAGS)
		*rflags = (*rflags & ~(LAHF_FLAGS | FLAG_OVERFLOW)) |
			  (general[RAX] >> 8 & LAHF_FLAGS) | (general[RAX] & 1 ? FLAG_OVERFLOW : 0);
	if (spills & SPILLED_RAX)
		general[RAX] = thread->slots.rax;
	if (spills & SPILLED_RCX)
		general[RCX] = thread->slots.rcx;
	if (spills & SPILLED_R10)
		general[R10] = thread->slots.r10;
	if (spills & SPILLED_SCRATCH)
		general[scratch] = thread->slots.scratch;
}

/* Does what the callee's entry would. */
static void finish_call(struct thread *thread)
{
	struct open_call *call = thread->slots.newest_call->next;
	uint64_t return_pc = thread->registers.general[R10];

	call->continuation = *stack_top(thread);
	call->inverted_pc = ~return_pc;
	thread->slots.newest_call = call;
	*stack_top(thread) = return_pc;
}

static uint64_t target_in_log(const struct thread *thread)
{
	uint64_t target;

	memcpy(&target, thread->cursor + 1, sizeof(target));
	return target;
}

static bool is_canonical(uint64_t address)
{
	return (int64_t)(address << 16) >> 16 == (int64_t)address;
}

/* An indirect jump names the point at which it spills, and a return a later one. */
static void undo_branch(struct thread *thread, const struct point *branch, bool is_call)
{
	thread->registers.rip = branch->pc;
	if (is_call)
		thread->registers.general[RSP] += sizeof(uint64_t);
	else if (!(branch->spills & SPILLING))
		thread->registers.general[RSP] -= sizeof(uint64_t) + branch->amount;
}

static void advance(struct thread *thread, int size)
{
	if (!thread->cache.muted)
		thread->cursor += size;
}

/* @branch_offset is in the sequence that began the lookup. */
static bool finish_lookup(struct thread *thread, bool is_call, uint32_t branch_offset)
{
	uint64_t target = target_in_log(thread);

	if (!is_canonical(target)) {
		undo_branch(thread, cache__point_at(&thread->cache, branch_offset), is_call);
		return false;
	}
	if (!is_call && thread->watch.depth)
		watch__before_jump(thread, cache__point_at(&thread->cache, branch_offset)->pc,
				   target);
	*thread->cursor = LOG_TARGET;
	memcpy(thread->cursor + 1, &target, LOG_WORD_SIZE - 1);
	advance(thread, LOG_WORD_SIZE);
	thread->registers.rip = target;
	if (is_call)
		finish_call(thread);
	else if (thread->watch.depth)
		watch__after_jump(thread);
	return true;
}

static bool recover(struct thread *thread, const struct point *point, uint32_t into)
{
	uint64_t *general = thread->registers.general;
	unsigned int spills = point->spills;
	bool moved_on = true;

	if (spills & SPILLING) {
		unsigned int stores = !!(spills & SPILLED_RAX) + !!(spills & SPILLED_RCX) +
				      !!(spills & SPILLED_R10);

		if (into < stores * SLOT_MOVE_SIZE)
			spills = 0;
	}
	if (!(spills & R11_LIVE)) {
		thread->cursor = (uint8_t *)general[R11];
		general[R11] = thread->slots.r11;
	}
	thread->registers.rip = point->pc;
	switch (point->recovery) {
	case RECOVER_COPIED:
		thread->registers.rip += into;
		break;
	case RECOVER_CONDITION:
		advance(thread, -(into == CONDITION_JUMP_AT));
		break;
	case RECOVER_LOG_OUTCOME:
		*thread->cursor = point->amount;
		advance(thread, 1);
		break;
	case RECOVER_CALL:
		finish_call(thread);
		break;
	case RECOVER_CALL_POPPED:
		general[RSP] -= sizeof(uint64_t);
		*stack_top(thread) = general[R10];
		break;
	case RECOVER_JUMP_LOOKUP:
		moved_on = finish_lookup(thread, false, general[R10]);
		break;
	case RECOVER_CALL_LOOKUP:
		moved_on = finish_lookup(thread, true,
					 *stack_top(thread) - 1 - (uint64_t)thread->cache.code);
		break;
	case RECOVER_UNDO_LOGGED_RETURN:
	case RECOVER_UNDO_RETURN:
		advance(thread, -(point->recovery == RECOVER_UNDO_LOGGED_RETURN));
		general[RSP] = general[R10] - sizeof(uint64_t) - point->amount;
		break;
	case RECOVER_RETURNED:
		general[RSP] = general[R10];
		break;
	}
	restore_spills(thread, spills, point->amount);
	return moved_on;
}

/* Returns the offset that the routine would have gone on at. */
static uint32_t leave_time_routine(struct thread *thread, uint32_t into)
{
	uint64_t *general = thread->registers.general, after = general[RCX];

	if (into >= 3 * SLOT_MOVE_SIZE) {
		after = thread->slots.after_time;
		general[RAX] = thread->slots.rax;
		general[RDX] = thread->slots.rdx;
	}
	return after - (uint64_t)thread->cache.code;
}

void recover__at_offset(struct thread *thread, uint32_t offset)
{
	const struct cache *cache = &thread->cache;
	const struct point *point;

	if (offset < cache->blocks)
		offset = leave_time_routine(thread, offset - cache->time_routine);
	point = cache__point_at(cache, offset);
	recover(thread, point, offset - point->offset);
}

bool recover__at_exit(struct thread *thread, const struct exit *exit)
{
	struct point point = { .pc = exit->pc };

	switch (exit->kind) {
	case EXIT_MESSAGE_DUE:
		recover__at_offset(thread, thread->slots.after_time - (uint64_t)thread->cache.code);
		return true;
	case EXIT_JUMP_MISS:
	case EXIT_CALL_MISS:
		point.spills = SPILLED_RCX | SPILLED_R10;
		point.recovery = exit->kind == EXIT_CALL_MISS ? RECOVER_CALL_LOOKUP :
								RECOVER_JUMP_LOOKUP;
		break;
	case EXIT_CALL:
		point.spills = SPILLED_R10;
		point.recovery = RECOVER_CALL;
		break;
	case EXIT_STALE:
		point.spills = SPILLED_RAX | SPILLED_RCX | SPILLED_FLAGS;
		break;
	case EXIT_INSTRUCTION:
		point.spills = exit->operand_size ? SPILLED_RCX : 0;
		break;
	}
	return recover(thread, &point, 0);
}
