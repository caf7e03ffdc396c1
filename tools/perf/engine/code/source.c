// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/code/source.h"

#include "engine/code/generated.h"
#include "engine/code/regions.h"
#include "engine/core/user.h"

/* Longer silent cycles go unnoticed. */
#define CYCLE_BRANCHES_MAX 1024
#define CYCLE_INSTRUCTIONS_MAX 1000000

#define OPCODE_STORE 0x89 /* mov */
#define OPCODE_LOAD 0x8b

/* See include/perf_db.h. */
#define MARK_PREAMBLE "\x48\xc1\xc7\x03\x48\xc1\xc7\x0d\x48\xc1\xc7\x3d\x48\xc1\xc7\x33"
#define MARK_REQUEST "\x48\x87\xdb"

/* Code that writes just ahead of itself must not find its old bytes translated already. */
static bool may_write_ahead(const struct instruction *instruction)
{
	return instruction->rip_relative &&
	       (uint32_t)instruction->displacement < GENERATED_BLOCK_MAX;
}

static unsigned int generated_block_size(const struct source *source)
{
	struct instruction instruction;
	unsigned int size = 0;

	do {
		instruction__decode(&instruction, source->bytes + size);
		if (size + instruction.length >
		    min(source->size, (unsigned int)GENERATED_BLOCK_MAX))
			break;
		size += instruction.length;
	} while (instruction.kind == INSTRUCTION_PLAIN && !may_write_ahead(&instruction));
	return size;
}

static bool has_whole_instruction(const struct source *source)
{
	struct instruction instruction;

	if (source->size >= INSTRUCTION_SIZE_MAX)
		return true;
	instruction__decode(&instruction, source->bytes);
	return instruction.length <= source->size;
}

/* Returns false if some of it could not be read. */
static bool read_up_to(struct source *source, uint64_t end)
{
	size_t wanted = min(end - source->start,
			    source->generated ? (size_t)GENERATED_BLOCK_MAX : SOURCE_SIZE_MAX);

	source->size = user__read_some(source->bytes, source->start, wanted);
	return source->size == wanted;
}

enum source_result source__read(struct source *source, uint64_t pc)
{
	struct region *region = regions__find(pc), *next;
	bool readable;

	source->start = pc;
	source->size = 0;
	if (!region)
		return SOURCE_NOT_EXECUTABLE;
	source->generated = region->generated;
	readable = read_up_to(source, region->end);
	if (readable && !has_whole_instruction(source) && (next = regions__find(region->end))) {
		/* An instruction that lies in two regions is checked like generated code. */
		source->generated = true;
		next->translated |= !next->generated;
		readable = read_up_to(source, next->end);
	}
	if (!has_whole_instruction(source))
		return readable ? SOURCE_NOT_EXECUTABLE : SOURCE_UNREADABLE;
	region->translated |= !region->generated;
	if (source->generated)
		source->size = generated_block_size(source);
	return SOURCE_READ;
}

static bool is_silent(const struct thread *thread, enum instruction_kind kind)
{
	if (kind == INSTRUCTION_PTWRITE)
		return !(thread->process->wants & ENGINE_WANTS_PTWRITE);
	return kind == INSTRUCTION_PLAIN || kind == INSTRUCTION_POPF;
}

bool source__is_silent_cycle(const struct thread *thread, uint64_t pc, uint64_t target)
{
	uint8_t bytes[3 * INSTRUCTION_READ_MAX];
	uint64_t at = target, read_from = 0;
	size_t size = 0;

	for (int branches = 0, steps = 0;
	     at != pc && branches < CYCLE_BRANCHES_MAX && steps < CYCLE_INSTRUCTIONS_MAX; steps++) {
		struct instruction instruction;

		if (at < read_from || at - read_from + INSTRUCTION_SIZE_MAX > size) {
			if (!regions__find(at))
				return false;
			read_from = at;
			size = user__read_some(bytes, at, sizeof(bytes) - INSTRUCTION_READ_MAX);
		}
		instruction__decode(&instruction, bytes + (at - read_from));
		at += instruction.length;
		if (at - read_from > size)
			return false;
		if (instruction.kind == INSTRUCTION_JUMP || instruction.kind == INSTRUCTION_CALL) {
			at += instruction.displacement;
			branches++;
		} else if (!is_silent(thread, instruction.kind)) {
			return false;
		}
	}
	return at == pc;
}

bool source__is_mark(const struct instruction *instruction, const uint8_t *bytes, uint64_t pc)
{
	char before[sizeof(MARK_PREAMBLE) - 1];

	return instruction->opcode == 0x87 && !memcmp(bytes, MARK_REQUEST, strlen(MARK_REQUEST)) &&
	       user__read(before, pc - sizeof(before), sizeof(before)) &&
	       !memcmp(before, MARK_PREAMBLE, sizeof(before));
}

bool source__loads_stack(const struct instruction *instruction, const uint8_t *bytes)
{
	uint8_t modrm = bytes[instruction->modrm_at], rex = instruction->rex;
	unsigned int reg = (modrm >> 3 & 7) | (rex & REX_R ? R8 : 0);
	unsigned int other = modrm >> 6 == 3 ? (modrm & 7) | (rex & REX_B ? R8 : 0) : REGISTERS;

	if (instruction->modrm_at != 2 || !(rex & REX_W))
		return false;
	if (instruction->opcode == OPCODE_STORE)
		return other == RSP && reg != RBP;
	return instruction->opcode == OPCODE_LOAD && reg == RSP && other != RBP;
}
