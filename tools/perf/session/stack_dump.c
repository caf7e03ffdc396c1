// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/stack_dump.h"

#include <asm/perf_regs.h>
#include <string.h>

#define NEEDED_REGISTERS (1 << PERF_REG_X86_IP | 1 << PERF_REG_X86_SP)

static bool read_dump(const void *memory, uint64_t address, uint64_t *word)
{
	const struct stack_dump *dump = memory;
	uint64_t offset = address - dump->start, size = dump->fields->user_stack_size;

	if (offset >= size || size - offset < sizeof(*word))
		return false;
	memcpy(word, (const uint8_t *)dump->fields->user_stack + offset, sizeof(*word));
	return true;
}

/* 0 for one that was not saved. */
static uint64_t register_value(const struct register_dump *registers, unsigned int number)
{
	uint64_t bit = 1ULL << number;

	return registers->mask & bit ?
		       registers->values[__builtin_popcountll(registers->mask & (bit - 1))] :
		       0;
}

bool stack_dump__open(struct stack_dump *dump, const struct sample_fields *fields)
{
	static const uint8_t perf_numbers[DWARF_REGISTER_COUNT] = {
		PERF_REG_X86_AX,  PERF_REG_X86_DX,  PERF_REG_X86_CX,  PERF_REG_X86_BX,
		PERF_REG_X86_SI,  PERF_REG_X86_DI,  PERF_REG_X86_BP,  PERF_REG_X86_SP,
		PERF_REG_X86_R8,  PERF_REG_X86_R9,  PERF_REG_X86_R10, PERF_REG_X86_R11,
		PERF_REG_X86_R12, PERF_REG_X86_R13, PERF_REG_X86_R14, PERF_REG_X86_R15,
		PERF_REG_X86_IP,
	};
	const struct register_dump *registers = &fields->user_regs;

	if (!fields->user_stack_size || registers->abi != PERF_SAMPLE_REGS_ABI_64 ||
	    !registers->values || (registers->mask & NEEDED_REGISTERS) != NEEDED_REGISTERS)
		return false;
	*dump = (struct stack_dump){ .unwinder = { .read = read_dump, .memory = dump },
				     .fields = fields };
	for (size_t i = 0; i < DWARF_REGISTER_COUNT; i++)
		dump->unwinder.registers[i] = register_value(registers, perf_numbers[i]);
	dump->start = dump->unwinder.registers[DWARF_SP];
	return true;
}
