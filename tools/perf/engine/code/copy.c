// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/code/copy.h"

#define OPCODE_LEA 0x8d
#define MODRM_REGISTER_BITS 0x38

/* The copy of one instruction, which ends at @next_pc in the program. */
struct copy {
	const struct instruction *instruction;
	const uint8_t *bytes;
	uint64_t next_pc;
	bool is_whole; /* it is all of the program's instruction, not just its load */
};

/* One point covers any number of instructions whose copies are as long as they are. */
static void start_copy(struct emitter *out)
{
	const struct cache *cache = out->cache;
	const struct point *last = &cache->points.items[cache->points.count] - 1;

	if (!cache->points.count || last->recovery != RECOVER_COPIED ||
	    last->spills != out->spills || out->pc - last->pc != emit__offset(out) - last->offset)
		emit__point(out, out->pc, RECOVER_COPIED, 0);
}

static uint8_t *put_bytes(struct emitter *out, const uint8_t *bytes, unsigned int size)
{
	uint8_t *start = out->next;

	memcpy(start, bytes, INSTRUCTION_SIZE_MAX + 1);
	out->next += size;
	return start;
}

/* With a rip-relative operand these bits are ignored, but with any other they would count. */
static void clear_base_and_index_bits(const struct instruction *instruction, uint8_t *copied)
{
	uint8_t bits = instruction->rex & (REX_X | REX_B);

	copied[instruction->rex_at] ^= instruction->rex_inverted ? bits << 5 : bits;
}

static void put_with_absolute_address(struct emitter *out, const struct copy *copy,
				      uint32_t address)
{
	const struct instruction *instruction = copy->instruction;
	unsigned int modrm_at = instruction->modrm_at, rest = modrm_at + 5;

	clear_base_and_index_bits(instruction, put_bytes(out, copy->bytes, modrm_at));
	emit_8(out, (copy->bytes[modrm_at] & MODRM_REGISTER_BITS) | 4);
	emit_8(out, 0x25); /* no base and no index */
	emit_32(out, address);
	put_bytes(out, copy->bytes + rest, instruction->length - rest);
}

/* No instruction with a ModRM byte uses these three without naming them, or names all. */
static enum register_number free_register(const struct instruction *instruction)
{
	if (!(instruction->registers & 1 << RSI))
		return RSI;
	return instruction->registers & 1 << RDI ? RBP : RDI;
}

static void put_with_address_in_register(struct emitter *out, const struct copy *copy,
					 uint64_t address)
{
	const struct instruction *instruction = copy->instruction;
	enum register_number scratch = free_register(instruction);
	uint8_t *copied, *modrm;

	emit_store(out, scratch, &out->thread->slots.scratch);
	out->spills |= SPILLED_SCRATCH;
	emit__point(out, out->pc, RECOVER_NOTHING, scratch);
	emit_constant(out, scratch, address);
	copied = put_bytes(out, copy->bytes, instruction->length);
	clear_base_and_index_bits(instruction, copied);
	modrm = copied + instruction->modrm_at;
	*modrm = 0x80 | (*modrm & MODRM_REGISTER_BITS) | scratch;
	memset(modrm + 1, 0, sizeof(int32_t));
	if (copy->is_whole)
		emit__point(out, copy->next_pc, RECOVER_NOTHING, scratch);
	emit_load(out, scratch, &out->thread->slots.scratch);
	out->spills &= ~SPILLED_SCRATCH;
}

static bool is_wide_lea(const struct copy *copy)
{
	return copy->instruction->modrm_at == 2 && copy->bytes[1] == OPCODE_LEA &&
	       copy->instruction->rex & REX_W;
}

static void put_rip_relative(struct emitter *out, const struct copy *copy)
{
	const struct instruction *instruction = copy->instruction;
	uint64_t address = copy->next_pc + instruction->displacement;
	int64_t distance = address - (uint64_t)(out->next + instruction->length);
	int32_t near = distance;

	if (near == distance) {
		memcpy(put_bytes(out, copy->bytes, instruction->length) + instruction->modrm_at + 1,
		       &near, sizeof(near));
	} else if (is_wide_lea(copy)) {
		emit_constant(out, __builtin_ctz(instruction->registers), address);
	} else if (address <= INT32_MAX && instruction->length < INSTRUCTION_SIZE_MAX) {
		put_with_absolute_address(out, copy, address);
	} else {
		put_with_address_in_register(out, copy, address);
	}
}

static void put_copy(struct emitter *out, const struct copy *copy)
{
	if (copy->instruction->rip_relative)
		put_rip_relative(out, copy);
	else
		put_bytes(out, copy->bytes, copy->instruction->length);
}

void copy__instruction(struct emitter *out, const struct instruction *instruction,
		       const uint8_t *bytes)
{
	if (instruction->registers & 1 << R11)
		emit_r11(out, true);
	start_copy(out);
	put_copy(out, &(struct copy){ instruction, bytes, out->pc + instruction->length, true });
}

void copy__load_operand(struct emitter *out, const struct instruction *instruction,
			const uint8_t *bytes, bool wide)
{
	uint8_t move[2 * INSTRUCTION_READ_MAX] = { 0 }, *next = move;
	unsigned int modrm_at = instruction->modrm_at;
	struct instruction load;

	if (instruction->segment)
		*next++ = instruction->segment;
	if (instruction->address32)
		*next++ = 0x67;
	*next++ = 0x40 | (wide ? REX_W : 0) | (instruction->rex & (REX_X | REX_B));
	*next++ = 0x8b;
	*next++ = (bytes[modrm_at] & ~MODRM_REGISTER_BITS) | RCX << 3;
	memcpy(next, bytes + modrm_at + 1, sizeof(uint64_t));
	instruction__decode(&load, move);

	if (load.registers & 1 << R11) {
		emit_r11(out, true);
		emit__point(out, out->pc, RECOVER_NOTHING, 0);
	}
	put_copy(out, &(struct copy){ &load, move, out->pc + instruction->length, false });
	emit_r11(out, false);
	emit__point(out, out->pc, RECOVER_NOTHING, 0);
}
