/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes machine code into the cache, and the points that describe it. */
#pragma once

#include "engine/code/cache.h"

/* The length of a move between a register and a slot. */
#define SLOT_MOVE_SIZE 7

struct emitter {
	struct thread *thread;
	struct cache *cache;
	uint8_t *next;
	uint64_t pc; /* of the instruction that is being translated */
	uint8_t spills; /* enum spill, as of @next */
};

static inline uint32_t emit__offset(const struct emitter *out)
{
	return out->next - out->cache->code;
}

/* @bytes is a string literal. */
#define emit(out, bytes)                                       \
	do {                                                   \
		memcpy((out)->next, bytes, sizeof(bytes) - 1); \
		(out)->next += sizeof(bytes) - 1;              \
	} while (0)

static inline void emit_8(struct emitter *out, uint8_t value)
{
	*out->next++ = value;
}

static inline void emit_32(struct emitter *out, uint32_t value)
{
	memcpy(out->next, &value, sizeof(value));
	out->next += sizeof(value);
}

/* The displacement that ends an instruction. */
static inline void emit_relative(struct emitter *out, const void *target)
{
	emit_32(out, (const uint8_t *)target - (out->next + 4));
}

static inline void emit_jump(struct emitter *out, uint32_t offset)
{
	emit_8(out, 0xe9);
	emit_relative(out, out->cache->code + offset);
}

/* An instruction on a 64-bit register and a rip-relative address. */
static inline void emit_with_address(struct emitter *out, uint8_t opcode, enum register_number reg,
				     const void *address)
{
	emit_8(out, reg >= R8 ? 0x4c : 0x48);
	emit_8(out, opcode);
	emit_8(out, (reg & 7) << 3 | 5);
	emit_relative(out, address);
}

static inline void emit_store(struct emitter *out, enum register_number reg, const void *slot)
{
	emit_with_address(out, 0x89, reg, slot);
}

static inline void emit_load(struct emitter *out, enum register_number reg, const void *slot)
{
	emit_with_address(out, 0x8b, reg, slot);
}

static inline void emit_address(struct emitter *out, enum register_number reg, const void *address)
{
	emit_with_address(out, 0x8d, reg, address);
}

static inline void emit_constant(struct emitter *out, enum register_number reg, uint64_t value)
{
	bool wide = value >> 32;

	if (wide || reg >= R8)
		emit_8(out, (wide ? 0x48 : 0x40) | (reg >= R8));
	emit_8(out, 0xb8 | (reg & 7));
	emit_32(out, value);
	if (wide)
		emit_32(out, value >> 32);
}

/* Returns the end of a jump with an 8-bit displacement, for emit__land(). */
static inline uint8_t *emit_short_jump(struct emitter *out, uint8_t opcode)
{
	emit_8(out, opcode);
	emit_8(out, 0);
	return out->next;
}

static inline void emit__land(struct emitter *out, uint8_t *short_jump)
{
	short_jump[-1] = out->next - short_jump;
}

/* Says how to recover from here on. */
static inline void emit__point(struct emitter *out, uint64_t pc, enum recovery recovery,
			       uint16_t amount)
{
	out->cache->points.items[out->cache->points.count++] =
		(struct point){ pc, emit__offset(out), amount, out->spills, recovery };
}

/* Makes the stub of a new exit, and returns its offset. */
uint32_t emit__exit_stub(struct emitter *out, struct exit exit);
/* Spills any of rax, rcx and r10, at the start of the sequence for an instruction. */
void emit_spills(struct emitter *out, enum spill spills);
/* Loads them back. The current point stays true. */
void emit_restores(struct emitter *out, enum spill spills);
/* Puts the program's value into r11, or the cursor, unless it is there. */
void emit_r11(struct emitter *out, bool live);
