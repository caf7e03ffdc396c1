// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A block goes on past conditions and calls, and past a jump or return if one of its
 * branches leads a little further. So it often holds a whole function, in the program's
 * own layout, and its branches to itself need no exit.
 */
#include "engine/code/translate.h"

#include "engine/code/branches.h"
#include "engine/code/copy.h"
#include "engine/code/entries.h"
#include "engine/code/generated.h"
#include "engine/code/regions.h"
#include "engine/code/sites.h"
#include "engine/code/stack_sites.h"
#include "engine/core/log.h"

/* The most bytes of padding and other code that a block skips. */
#define SKIP_MAX 32

/* A branch to a later place in the source, which the block may yet reach. */
struct forward_branch {
	uint64_t target;
	uint32_t link;
};

struct block {
	struct emitter out;
	struct source source;
	/* By place in the source: where a branch can enter, counted from @start, plus 1; or 0. */
	uint16_t entries[SOURCE_SIZE_MAX];
	uint32_t start;
	struct forward_branch forward[BLOCK_INSTRUCTIONS_MAX + 1];
	unsigned int forward_count;
	uint64_t nearest_forward; /* the lowest of their targets, or UINT64_MAX */
};

_Static_assert(BLOCK_CODE_MAX < UINT16_MAX, "block.entries");

static void link_or_exit(struct block *block, uint32_t link, uint64_t target, enum entry_kind kind)
{
	struct cache *cache = block->out.cache;
	struct exit exit = { .pc = target,
			     .link = link,
			     .kind = kind == ENTRY_CALL ? EXIT_CALL : EXIT_JUMP };

	cache__link(cache, link,
		    cache__find(cache, target, kind) ?: emit__exit_stub(&block->out, exit));
}

static void add_label(struct block *block, uint64_t pc, uint32_t offset)
{
	if (!cache__find(block->out.cache, pc, ENTRY_PLAIN))
		cache__add_label(block->out.cache, pc, ENTRY_PLAIN, offset);
}

/*
 * A function that jumps to its own start is in a loop, and is not called again. But Go starts a
 * function anew with a jmp once it has moved the stack, so a jmp goes through the engine.
 */
static void link_loop_to_site(struct block *block, uint32_t link, uint64_t target)
{
	struct cache *cache = block->out.cache;
	struct exit exit = { .pc = target, .kind = EXIT_CHECK_STACK };
	bool is_jmp = cache->code[link - 1] == 0xe9;
	uint32_t past = block->source.generated || is_jmp ?
				0 :
				cache__find(cache, target, ENTRY_PAST_WATCH);

	cache__link(cache, link, past ?: emit__exit_stub(&block->out, exit));
}

static void link_jump(struct block *block, uint32_t link, uint64_t target)
{
	const struct engine_site *site = sites__find(block->out.thread, target);
	uint64_t place = target - block->source.start;
	bool is_local = !site && !block->source.generated && place < block->source.size;

	if (site && block->out.pc - target < site->size) {
		link_loop_to_site(block, link, target);
	} else if (is_local && target > block->out.pc) {
		block->forward[block->forward_count++] = (struct forward_branch){ target, link };
		block->nearest_forward = min(block->nearest_forward, target);
	} else if (is_local && block->entries[place]) {
		cache__link(block->out.cache, link, block->start + block->entries[place] - 1);
		add_label(block, target, block->start + block->entries[place] - 1);
	} else {
		link_or_exit(block, link, target, ENTRY_PLAIN);
	}
}

/* Links the forward branches whose targets are before @end. Those to out.pc lead here. */
static void resolve_forward(struct block *block, uint64_t end, bool is_going_on)
{
	struct emitter *out = &block->out;
	unsigned int kept = 0;

	block->nearest_forward = UINT64_MAX;
	for (unsigned int i = 0; i < block->forward_count; i++) {
		struct forward_branch branch = block->forward[i];

		if (branch.target >= end) {
			block->forward[kept++] = branch;
			block->nearest_forward = min(block->nearest_forward, branch.target);
		} else if (is_going_on && branch.target == out->pc) {
			emit_r11(out, false);
			cache__link(out->cache, branch.link, emit__offset(out));
			add_label(block, out->pc, emit__offset(out));
		} else {
			link_or_exit(block, branch.link, branch.target, ENTRY_PLAIN);
		}
	}
	block->forward_count = kept;
}

static void emit_exit(struct emitter *out, struct exit exit)
{
	emit__point(out, out->pc, RECOVER_NOTHING, 0);
	emit_jump(out, emit__exit_stub(out, exit));
	out->spills = 0;
}

static void leave_to_engine(struct emitter *out, const struct instruction *instruction,
			    const uint8_t *bytes)
{
	struct exit exit = { .pc = out->pc,
			     .displacement = instruction->displacement,
			     .instruction_kind = instruction->kind,
			     .length = instruction->length,
			     .kind = EXIT_INSTRUCTION };

	if (instruction->kind == INSTRUCTION_PTWRITE ||
	    instruction->kind >= INSTRUCTION_LOAD_STACK) {
		exit.operand_size = instruction->rex & REX_W ? 8 : 4;
		emit_spills(out, SPILLED_RCX);
		copy__load_operand(out, instruction, bytes, instruction->rex & REX_W);
	}
	emit_exit(out, exit);
}

/* These return whether the code goes on with the next instruction. */
static bool translate_direct_branch(struct block *block, const struct instruction *instruction)
{
	struct emitter *out = &block->out;
	uint64_t next_pc = out->pc + instruction->length;
	uint64_t target = next_pc + instruction->displacement;

	if (target <= out->pc && !out->cache->muted &&
	    source__is_silent_cycle(out->thread, out->pc, target)) {
		leave_to_engine(out, instruction, NULL);
		return false;
	}
	if (instruction->kind == INSTRUCTION_JUMP) {
		link_jump(block, branches__jump(out), target);
		return false;
	}
	if (target == next_pc)
		branches__push_pc(out, next_pc);
	else
		link_or_exit(block, branches__call(out, next_pc), target, ENTRY_CALL);
	return true;
}

static bool translate_branch(struct block *block, const struct instruction *instruction,
			     const uint8_t *bytes)
{
	struct emitter *out = &block->out;
	uint64_t target = out->pc + instruction->length + instruction->displacement;

	emit_r11(out, false);
	switch (instruction->kind) {
	case INSTRUCTION_CONDITION:
		link_jump(block, branches__condition(out, instruction), target);
		return true;
	case INSTRUCTION_LOOP:
		link_jump(block, branches__loop(out, instruction), target);
		return true;
	case INSTRUCTION_JUMP:
	case INSTRUCTION_CALL:
		return translate_direct_branch(block, instruction);
	case INSTRUCTION_INDIRECT_CALL:
		branches__indirect_call(out, instruction, bytes);
		return true;
	case INSTRUCTION_INDIRECT_JUMP:
		branches__indirect_jump(out, instruction, bytes);
		return false;
	case INSTRUCTION_RETURN:
		branches__return(out, instruction->displacement);
		return false;
	default:
		leave_to_engine(out, instruction, bytes);
		return false;
	}
}

static bool translate_instruction(struct block *block, const struct instruction *instruction,
				  const uint8_t *bytes)
{
	struct emitter *out = &block->out;
	bool is_watching = out->thread->process->wants & ENGINE_WANTS_WATCH;
	bool wants_hints = thread__wants_hints(out->thread);
	uint8_t site_bytes[INSTRUCTION_READ_MAX];
	struct instruction site;
	bool goes_on = true;

	if (!block->source.generated && (wants_hints || is_watching) &&
	    stack_sites__find(&site, site_bytes, instruction, bytes, out->pc) &&
	    (wants_hints || site.kind >= INSTRUCTION_LOAD_STACK)) {
		instruction = &site;
		bytes = site_bytes;
	}
	if (instruction->kind > INSTRUCTION_FAULTING) {
		goes_on = translate_branch(block, instruction, bytes);
		out->pc += instruction->length;
		return goes_on;
	}
	copy__instruction(out, instruction, bytes);
	goes_on = !source__is_mark(instruction, bytes, out->pc);
	out->pc += instruction->length;
	if (!goes_on) {
		emit_r11(out, false);
		emit_exit(out, (struct exit){ .pc = out->pc, .kind = EXIT_MARK });
	} else if (is_watching && source__loads_stack(instruction, bytes)) {
		emit_r11(out, false);
		emit_exit(out, (struct exit){ .pc = out->pc, .kind = EXIT_CHECK_STACK });
		return false;
	}
	return goes_on;
}

/* After a branch, the rest may have been translated already. */
static bool should_end_after(const struct block *block, const struct instruction *instruction)
{
	return instruction->kind == INSTRUCTION_FAULTING ||
	       (instruction->kind != INSTRUCTION_PLAIN && block->nearest_forward != block->out.pc &&
		cache__find(block->out.cache, block->out.pc, ENTRY_PLAIN));
}

/* Moves on to the nearest target of a forward branch, if that is worth translating here. */
static bool skip_ahead(struct block *block)
{
	struct emitter *out = &block->out;

	if (block->nearest_forward - out->pc > SKIP_MAX ||
	    cache__find(out->cache, block->nearest_forward, ENTRY_PLAIN))
		return false;
	out->pc = block->nearest_forward;
	return true;
}

static void translate_source(struct block *block)
{
	struct emitter *out = &block->out;
	const struct source *source = &block->source;
	bool falls_through = true;

	for (int count = 0; count < BLOCK_INSTRUCTIONS_MAX; count++) {
		struct instruction instruction;
		uint64_t place;

		if (!falls_through && !skip_ahead(block))
			break;
		place = out->pc - source->start;
		instruction__decode(&instruction, source->bytes + place);
		if (place + instruction.length > source->size ||
		    (place && sites__find(out->thread, out->pc)))
			break;
		if (block->nearest_forward <= out->pc)
			resolve_forward(block, out->pc + 1, true);
		if (!out->spills)
			block->entries[place] = emit__offset(out) - block->start + 1;
		falls_through = translate_instruction(block, &instruction, source->bytes + place);
		if (falls_through && should_end_after(block, &instruction))
			break;
	}
	if (falls_through) {
		emit_r11(out, false);
		link_or_exit(block, branches__jump(out), out->pc, ENTRY_PLAIN);
	}
	resolve_forward(block, UINT64_MAX, false);
}

void translate__flush(struct thread *thread)
{
	cache__flush(&thread->cache);
	/* The shadow stack points into the blocks, and a message empties it. */
	if (thread->log.inside)
		log__say(thread, ENGINE_AT, 0);
}

static struct emitter start_emitting(struct thread *thread)
{
	struct cache *cache = &thread->cache;

	return (struct emitter){ thread, cache, cache->code + cache->used, thread->registers.rip,
				 0 };
}

/* Adds an entry that leads to the plain one at @plain, or if that is 0, falls into what follows. */
static uint32_t add_entry(struct emitter *out, enum entry_kind kind, uint32_t plain)
{
	uint32_t entry = entries__emit(out, kind);

	cache__add_label(out->cache, out->pc, kind, entry);
	if (plain)
		cache__link(out->cache, branches__jump(out), plain);
	return entry;
}

static void translate_block(struct block *block, enum entry_kind kind, struct translation *made)
{
	struct emitter *out = &block->out;
	struct thread *thread = out->thread;
	uint64_t pc = out->pc;

	/* A decoder must not date this code before the mapping that holds it. */
	if (out->cache->maps_seen != regions__generation()) {
		out->cache->maps_seen = regions__generation();
		log__say(thread, ENGINE_AT, 0);
	}
	if (kind != ENTRY_PLAIN)
		made->entry = add_entry(out, kind, 0);
	made->plain = block->start = emit__offset(out);
	if (kind == ENTRY_PLAIN)
		made->entry = made->plain;
	add_label(block, pc, made->plain);
	if (block->source.generated &&
	    !generated__begin_block(out, block->source.bytes, block->source.size))
		thread__give_up(thread, OBSTACLE_RESOURCES);
	if (sites__find(thread, pc)) {
		emit_exit(out, (struct exit){ .pc = pc, .kind = EXIT_WATCH });
		cache__add_label(out->cache, pc, ENTRY_PAST_WATCH, emit__offset(out));
	}

	memset(block->entries, 0, block->source.size * sizeof(*block->entries));
	block->forward_count = 0;
	block->nearest_forward = UINT64_MAX;
	translate_source(block);
	out->cache->used = emit__offset(out);
}

static struct translation translate(struct thread *thread, enum entry_kind kind)
{
	struct translation made = { 0 };
	uint64_t started = thread__program_ticks(thread);
	struct block block;

	block.out = start_emitting(thread);
	lock__take(&engine.lock);
	made.result = source__read(&block.source, thread->registers.rip);
	made.fault_address = block.source.start + block.source.size;
	if (made.result == SOURCE_READ)
		translate_block(&block, kind, &made);
	lock__release(&engine.lock);
	thread__set_clock_back(thread, started);
	return made;
}

struct translation translate__entry(struct thread *thread, enum entry_kind kind)
{
	struct cache *cache = &thread->cache;
	uint64_t pc = thread->registers.rip;
	struct translation found = { .entry = cache__find(cache, pc, kind) };
	struct emitter out;

	found.plain = kind == ENTRY_PLAIN ? found.entry : cache__find(cache, pc, ENTRY_PLAIN);
	if (found.entry)
		return found;
	if (!cache__has_room_for_block(cache)) {
		translate__flush(thread);
		found.plain = 0;
	}
	if (!found.plain)
		return translate(thread, kind);
	out = start_emitting(thread);
	found.entry = add_entry(&out, kind, found.plain);
	cache->used = emit__offset(&out);
	return found;
}

void translate__trap_jumps(struct thread *thread, uint64_t pc)
{
	struct cache *cache = &thread->cache;
	struct emitter out;

	if (cache__find(cache, pc, ENTRY_TRAP_PAD))
		return;
	if (!cache__has_room_for_block(cache))
		translate__flush(thread);
	out = start_emitting(thread);
	out.pc = pc;
	cache__add_label(cache, pc, ENTRY_TRAP_PAD, entries__emit_trap_pad(&out));
	cache->used = emit__offset(&out);
}

/* The point at a generated block's start holds for the jump too, since nothing is spilled yet. */
static void redirect(struct cache *cache, uint32_t block, uint32_t target)
{
	cache->code[block] = 0xe9;
	cache__link(cache, block + 1, target);
}

/* The label keeps naming the first translation, so no link leads through more than one jump. */
struct translation translate__again(struct thread *thread, uint32_t stale)
{
	struct cache *cache = &thread->cache;
	uint32_t first = cache__find(cache, thread->registers.rip, ENTRY_PLAIN);
	struct translation made;

	if (!cache__has_room_for_block(cache)) {
		translate__flush(thread);
		return translate(thread, ENTRY_PLAIN);
	}
	made = translate(thread, ENTRY_PLAIN);
	if (made.result == SOURCE_READ) {
		redirect(cache, stale, made.plain);
		redirect(cache, first, made.plain);
	}
	return made;
}
