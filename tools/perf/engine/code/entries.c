// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/code/entries.h"

#include "engine/code/routines.h"

/* Adds to rcx what an lea can. */
static void emit_add(struct emitter *out, int32_t amount)
{
	emit(out, "\x48\x8d\x89"); /* lea amount(%rcx), %rcx */
	emit_32(out, amount);
}

/* Makes rcx 0 if it is @pc: an addition clears its low half, and bswap brings the rest down. */
static void emit_comparison(struct emitter *out, uint64_t pc)
{
	int32_t low = -pc;
	uint64_t rest = __builtin_bswap64(pc + low);

	emit_add(out, low);
	if (rest)
		emit(out, "\x48\x0f\xc9"); /* bswap %rcx */
	while (rest) {
		uint64_t step = min(rest, 1UL << 31);

		emit_add(out, -step);
		rest -= step;
	}
}

/* The code that follows runs if the target is out->pc. */
static void emit_pad_check(struct emitter *out, uint32_t *pads, enum exit_kind miss)
{
	uint32_t origin = cache__stub(out->cache, miss), *slot = &pads[out->pc % PC_HASH_SIZE];
	uint32_t earlier = origin + *slot;
	uint8_t *matched;

	*slot = emit__offset(out) - origin;
	emit__point(out, out->pc,
		    miss == EXIT_CALL_MISS ? RECOVER_CALL_LOOKUP : RECOVER_JUMP_LOOKUP, 0);
	emit(out, "\x49\x8b\x4b\x01"); /* mov 1(%r11), %rcx */
	emit_comparison(out, out->pc);
	matched = emit_short_jump(out, JRCXZ);
	emit_jump(out, earlier);
	emit__land(out, matched);
}

static void emit_pad(struct emitter *out, uint32_t *pads, enum exit_kind miss)
{
	emit_pad_check(out, pads, miss);
	emit_log_byte(out, LOG_TARGET);
	emit_advance(out, LOG_WORD_SIZE);
}

/* The return address is in r10, and the continuation on the stack. */
static void emit_open_call(struct emitter *out)
{
	struct slots *slots = &out->thread->slots;

	emit_load(out, RCX, &slots->newest_call);
	emit(out, "\x48\x8b\x49\x10"); /* mov next(%rcx), %rcx */
	emit_store(out, RCX, &slots->newest_call);
	emit(out, "\x8f\x01"); /* pop continuation(%rcx) */
	emit__point(out, out->pc, RECOVER_CALL_POPPED, 0);
	emit(out, "\x41\x52"); /* push %r10 */
	emit__point(out, out->pc, RECOVER_NOTHING, 0);
	emit(out, "\x49\xf7\xd2" /* not %r10 */
		  "\x4c\x89\x51\x08"); /* mov %r10, inverted_pc(%rcx) */
}

/* Returns the offset at which calls enter. */
static uint32_t emit_call_entry(struct emitter *out)
{
	uint8_t *time_call = out->next, *time_due;
	struct emitter before = *out;
	uint32_t entry;

	emit__point(out, out->pc, RECOVER_CALL, 0);
	emit_time_call(out, out->next); /* written again below */
	entry = emit__offset(out);
	out->spills = SPILLED_R10;
	emit__point(out, out->pc, RECOVER_CALL, 0);
	emit_store(out, RCX, &out->thread->slots.rcx);
	out->spills = SPILLED_FOR_BRANCH;
	emit__point(out, out->pc, RECOVER_CALL, 0);
	if (!out->cache->muted) {
		time_due = emit_time_check(out);
		time_due[-1] = time_call - time_due;
		emit_time_call(&before, time_due);
	}
	emit_open_call(out);
	return entry;
}

uint32_t entries__emit_trap_pad(struct emitter *out)
{
	uint32_t entry = emit__offset(out);

	out->spills = SPILLED_FOR_BRANCH;
	emit_pad_check(out, out->cache->jump_pads, EXIT_JUMP_MISS);
	emit_jump(out, cache__stub(out->cache, EXIT_JUMP_MISS));
	return entry;
}

uint32_t entries__emit(struct emitter *out, enum entry_kind kind)
{
	uint32_t entry = emit__offset(out);

	out->spills = SPILLED_FOR_BRANCH;
	if (kind == ENTRY_CALL) {
		entry = emit_call_entry(out);
	} else if (kind == ENTRY_CALL_PAD) {
		emit_pad(out, out->cache->call_pads, EXIT_CALL_MISS);
		emit__point(out, out->pc, RECOVER_CALL, 0);
		emit_open_call(out);
	} else {
		emit_pad(out, out->cache->jump_pads, EXIT_JUMP_MISS);
		emit__point(out, out->pc, RECOVER_NOTHING, 0);
	}
	emit_restores(out, SPILLED_FOR_BRANCH);
	return entry;
}
