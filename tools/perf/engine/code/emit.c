// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/code/emit.h"

uint32_t emit__exit_stub(struct emitter *out, struct exit exit)
{
	struct cache *cache = out->cache;
	uint32_t number = cache->exits.count++, offset = cache__stub(cache, number);
	struct emitter stub = { .cache = cache, .next = cache->code + offset };

	cache->exits.items[number] = exit;
	emit_store(&stub, RCX, &out->thread->registers.general[RCX]);
	emit_constant(&stub, RCX, number);
	emit_jump(&stub, cache->exit_routine);
	return offset;
}

void emit_spills(struct emitter *out, enum spill spills)
{
	struct slots *slots = &out->thread->slots;

	out->spills |= spills | SPILLING;
	emit__point(out, out->pc, RECOVER_NOTHING, 0);
	out->spills &= ~SPILLING;
	if (spills & SPILLED_RAX)
		emit_store(out, RAX, &slots->rax);
	if (spills & SPILLED_RCX)
		emit_store(out, RCX, &slots->rcx);
	if (spills & SPILLED_R10)
		emit_store(out, R10, &slots->r10);
}

void emit_restores(struct emitter *out, enum spill spills)
{
	struct slots *slots = &out->thread->slots;

	if (spills & SPILLED_RAX)
		emit_load(out, RAX, &slots->rax);
	if (spills & SPILLED_RCX)
		emit_load(out, RCX, &slots->rcx);
	if (spills & SPILLED_R10)
		emit_load(out, R10, &slots->r10);
	out->spills &= ~spills;
}

void emit_r11(struct emitter *out, bool live)
{
	struct thread *thread = out->thread;

	if (live == !!(out->spills & R11_LIVE))
		return;
	emit__point(out, out->pc, RECOVER_NOTHING, 0);
	emit_store(out, R11, live ? (void *)&thread->cursor : &thread->slots.r11);
	emit_load(out, R11, live ? &thread->slots.r11 : (void *)&thread->cursor);
	out->spills ^= R11_LIVE;
}
