// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * No sequence changes the flags, or stores below the program's stack pointer.
 * Comparisons are made with lea and jrcxz.
 *
 * A call is a real call, so that the CPU predicts the return. What it pushes is the
 * continuation: the address in the cache that follows it. The callee's entry moves
 * that to the shadow stack, and pushes the program's return address in its place. A
 * return compares the stack with the shadow stack, and on a match makes a real return
 * from the shadow stack.
 *
 * An indirect branch puts its target into the log's next entry, and jumps through a
 * table, indexed by the target's low bits, to a pad. The pad checks that the target
 * is its own, and otherwise passes on to the pad that had the slot before it. The
 * last in line is an exit.
 *
 * entries.c writes the callee's entry, and the pads.
 *
 * In a muted cache the cursor stands still, and no time is taken.
 */
#include "engine/code/branches.h"

#include "engine/code/copy.h"
#include "engine/code/routines.h"

#define JMP_SHORT 0xeb

_Static_assert(offsetof(struct open_call, inverted_pc) == 8 &&
		       offsetof(struct open_call, next) == 16 &&
		       offsetof(struct open_call, previous) == 24,
	       "the machine code here and in entries.c");

/* Turns the target in rcx into the address of a pad. It uses r10. */
static void emit_lookup(struct emitter *out, const uint32_t *pads, enum exit_kind miss)
{
	const uint8_t *origin = out->cache->code + cache__stub(out->cache, miss);

	emit(out, "\x0f\xb7\xc9"); /* movzwl %cx, %ecx */
	emit_address(out, R10, origin);
	emit(out, "\x41\x8b\x8c\x8a"); /* mov pads-origin(%r10,%rcx,4), %ecx */
	emit_32(out, (const uint8_t *)pads - origin);
	emit(out, "\x49\x8d\x0c\x0a"); /* lea (%r10,%rcx), %rcx */
}

static uint32_t emit_link(struct emitter *out)
{
	out->next += sizeof(int32_t);
	return emit__offset(out) - sizeof(int32_t);
}

uint32_t branches__condition(struct emitter *out, const struct instruction *instruction)
{
	uint8_t condition = instruction->opcode & 15;

	emit__point(out, out->pc, RECOVER_CONDITION, 0);
	if (instruction->displacement && !out->cache->muted) {
		emit(out, "\x41\x0f"); /* setcc (%r11) */
		emit_8(out, 0x90 | condition);
		emit_8(out, 0x03);
	} else {
		emit_log_byte(out, LOG_NOT_TAKEN);
	}
	emit_advance(out, 1);
	emit_8(out, 0x0f);
	emit_8(out, 0x80 | condition);
	return emit_link(out);
}

uint32_t branches__jump(struct emitter *out)
{
	emit__point(out, out->pc, RECOVER_NOTHING, 0);
	emit_8(out, 0xe9);
	return emit_link(out);
}

uint32_t branches__loop(struct emitter *out, const struct instruction *instruction)
{
	uint64_t next_pc = out->pc + instruction->length;
	uint64_t target = next_pc + instruction->displacement;
	enum log_tag outcome = target == next_pc ? LOG_NOT_TAKEN : LOG_TAKEN;
	uint8_t *taken, *not_taken;
	uint32_t link;

	/* The first store faults if the log is full, before the count in rcx has changed. */
	emit__point(out, out->pc, RECOVER_NOTHING, 0);
	emit_log_byte(out, LOG_NOT_TAKEN);
	if (instruction->address32)
		emit_8(out, 0x67);
	taken = emit_short_jump(out, instruction->opcode);
	emit__point(out, next_pc, RECOVER_LOG_OUTCOME, LOG_NOT_TAKEN);
	not_taken = emit_short_jump(out, JMP_SHORT);

	emit__land(out, taken);
	emit__point(out, target, RECOVER_LOG_OUTCOME, outcome);
	emit_log_byte(out, outcome);
	emit_advance(out, 1);
	emit__point(out, target, RECOVER_NOTHING, 0);
	emit_8(out, 0xe9);
	link = emit_link(out);

	emit__land(out, not_taken);
	emit__point(out, next_pc, RECOVER_LOG_OUTCOME, LOG_NOT_TAKEN);
	emit_advance(out, 1);
	return link;
}

/* A matched return arrives with the program's rsp in r10. */
static void emit_continuation(struct emitter *out, uint64_t return_pc)
{
	out->spills = SPILLED_R10;
	emit__point(out, return_pc, RECOVER_RETURNED, 0);
	emit(out, "\x4c\x89\xd4"); /* mov %r10, %rsp */
	emit_restores(out, SPILLED_R10);
}

uint32_t branches__call(struct emitter *out, uint64_t return_pc)
{
	uint32_t link;

	emit_spills(out, SPILLED_R10);
	emit_constant(out, R10, return_pc);
	emit_8(out, 0xe8);
	link = emit_link(out);
	emit_continuation(out, return_pc);
	return link;
}

void branches__push_pc(struct emitter *out, uint64_t next_pc)
{
	emit_spills(out, SPILLED_R10);
	emit_constant(out, R10, next_pc);
	emit(out, "\x41\x52"); /* push %r10 */
	emit__point(out, next_pc, RECOVER_NOTHING, 0);
	emit_restores(out, SPILLED_R10);
}

/* r10 gets an offset whose point names the branch, in case the target is no address at all. */
static void emit_jump_lookup(struct emitter *out, uint32_t branch_offset)
{
	emit_lookup(out, out->cache->jump_pads, EXIT_JUMP_MISS);
	emit_constant(out, R10, branch_offset);
}

static void emit_jump_to_pad(struct emitter *out)
{
	emit(out, "\xff\xe1"); /* jmp *%rcx */
	out->spills = 0;
}

static void emit_log_target(struct emitter *out)
{
	emit(out, "\x49\x89\x4b\x01"); /* mov %rcx, 1(%r11) */
}

void branches__indirect_jump(struct emitter *out, const struct instruction *instruction,
			     const uint8_t *bytes)
{
	uint32_t start = emit__offset(out);

	emit_spills(out, SPILLED_FOR_BRANCH);
	copy__load_operand(out, instruction, bytes, true);
	emit_log_target(out);
	emit_jump_lookup(out, start);
	emit_jump_to_pad(out);
}

static void emit_time_if_due(struct emitter *out)
{
	uint8_t *time_due = emit_time_check(out), *not_due = emit_short_jump(out, JMP_SHORT);

	emit__land(out, time_due);
	emit_time_call(out, out->next + SLOT_MOVE_SIZE + 5);
	emit__land(out, not_due);
}

void branches__indirect_call(struct emitter *out, const struct instruction *instruction,
			     const uint8_t *bytes)
{
	uint64_t return_pc = out->pc + instruction->length;

	emit_spills(out, SPILLED_FOR_BRANCH);
	if (!out->cache->muted)
		emit_time_if_due(out);
	if (instruction->registers & 1 << RCX)
		emit_load(out, RCX, &out->thread->slots.rcx);
	copy__load_operand(out, instruction, bytes, true);
	emit_log_target(out);
	emit_lookup(out, out->cache->call_pads, EXIT_CALL_MISS);
	emit_constant(out, R10, return_pc);
	emit(out, "\xff\xd1"); /* call *%rcx */
	emit_continuation(out, return_pc);
}

static void emit_unmatched_return(struct emitter *out, uint16_t popped)
{
	uint32_t start = emit__offset(out);

	emit__point(out, out->pc, RECOVER_NOTHING, popped);
	emit_load(out, RCX, &out->thread->slots.newest_call);
	emit(out, "\x48\xc7\x41\x08"); /* movq $NO_OPEN_CALL, inverted_pc(%rcx) */
	emit_32(out, NO_OPEN_CALL);
	emit(out, "\x4c\x89\xd1"); /* mov %r10, %rcx */
	emit_log_target(out);
	emit_jump_lookup(out, start);
	emit(out, "\x48\x8d\xa4\x24"); /* lea 8+popped(%rsp), %rsp */
	emit_32(out, sizeof(uint64_t) + popped);
	emit__point(out, out->pc, RECOVER_JUMP_LOOKUP, 0);
	emit_jump_to_pad(out);
}

void branches__return(struct emitter *out, uint16_t popped)
{
	struct slots *slots = &out->thread->slots;
	uint8_t *time_due, *matched;

	emit_spills(out, SPILLED_FOR_BRANCH);
	time_due = out->cache->muted ? NULL : emit_time_check(out);
	emit_load(out, RCX, &slots->newest_call);
	emit(out, "\x48\x8b\x49\x08" /* mov inverted_pc(%rcx), %rcx */
		  "\x4c\x8b\x14\x24" /* mov (%rsp), %r10 */
		  "\x4a\x8d\x4c\x11\x01"); /* lea 1(%rcx,%r10), %rcx */
	matched = emit_short_jump(out, JRCXZ);
	emit_unmatched_return(out, popped);

	out->spills = SPILLED_FOR_BRANCH;
	emit__point(out, out->pc, RECOVER_NOTHING, 0);
	if (time_due) {
		emit__land(out, time_due);
		emit_time_call(out, time_due);
	}

	emit__land(out, matched);
	emit(out, "\x4c\x8d\x94\x24"); /* lea 8+popped(%rsp), %r10 */
	emit_32(out, sizeof(uint64_t) + popped);
	emit__point(out, out->pc, RECOVER_UNDO_RETURN, popped);
	emit_load(out, RSP, &slots->newest_call);
	emit(out, "\x48\xc7\x44\x24\x08"); /* movq $NO_OPEN_CALL, inverted_pc(%rsp) */
	emit_32(out, NO_OPEN_CALL);
	emit(out, "\x48\x8b\x4c\x24\x18"); /* mov previous(%rsp), %rcx */
	emit_store(out, RCX, &slots->newest_call);
	emit_load(out, RCX, &slots->rcx);
	emit_log_byte(out, LOG_TAKEN);
	emit_advance(out, 1);
	emit__point(out, out->pc, RECOVER_UNDO_LOGGED_RETURN, popped);
	emit(out, "\xc3"); /* ret */
	out->spills = 0;
}
