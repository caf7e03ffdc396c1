// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/watch/ifunc.h"

#include <Zydis/Zydis.h>

#define RESOLVER_SIZE_MAX 4096

static bool is_code(const struct elf_file *file, uint64_t address)
{
	struct section section = { 0 };

	while (elf_file__next_section(file, &section))
		if (section.header.sh_flags & SHF_EXECINSTR &&
		    address - section.header.sh_addr < section.header.sh_size)
			return true;
	return false;
}

/* What an lea or a mov at @address puts into a register, or 0. */
static uint64_t constant_of(const struct elf_file *file, const ZydisDecodedInstruction *instruction,
			    uint64_t address)
{
	if (instruction->mnemonic == ZYDIS_MNEMONIC_LEA &&
	    instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE)
		return address + instruction->length + instruction->raw.disp.value;
	if (instruction->mnemonic == ZYDIS_MNEMONIC_MOV && file->header.e_type == ET_EXEC)
		return instruction->raw.imm[0].value.u;
	return 0;
}

struct ifunc_choices ifunc__choices(const struct elf_file *file, uint64_t start, uint64_t end)
{
	struct ifunc_choices choices = { 0 };
	ZydisDecodedInstruction instruction;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (uint64_t at = start; at < end && at - start < RESOLVER_SIZE_MAX;
	     at += instruction.length) {
		struct cursor bytes = elf_file__bytes_at(file, at);
		uint64_t constant;

		if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes.at,
								bytes.left, &instruction)))
			break;
		constant = constant_of(file, &instruction, at);
		if (constant && is_code(file, constant) && choices.count < IFUNC_CHOICES_MAX)
			choices.addresses[choices.count++] = constant;
	}
	return choices;
}
