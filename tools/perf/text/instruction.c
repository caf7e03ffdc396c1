// SPDX-License-Identifier: GPL-2.0-or-later
#include "text/instruction.h"

#include <Zydis/Zydis.h>
#include <string.h>

bool arch__is_x86(const char *arch)
{
	return !arch || strstr(arch, "86");
}

static ZydisDecoder decoder_for(const struct instruction *instruction)
{
	ZydisDecoder decoder;

	if (instruction->is_32_bit)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return decoder;
}

struct instruction instruction__read(struct location at, const char *arch)
{
	struct instruction instruction = { 0 };
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;
	size_t size;

	if (!at.symbol || !arch__is_x86(arch))
		return instruction;
	size = dso__read_code(at.symbol->dso, location__address(at), instruction.bytes,
			      INSTRUCTION_MAX);
	instruction.is_32_bit = dso__address_bits(at.symbol->dso) == 32;
	decoder = decoder_for(&instruction);
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, instruction.bytes, size,
						      &decoded)))
		return instruction;
	instruction.size = decoded.length;
	instruction.can_branch = decoded.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE ||
				 decoded.meta.category == ZYDIS_CATEGORY_SYSCALL ||
				 decoded.meta.category == ZYDIS_CATEGORY_INTERRUPT;
	return instruction;
}

int instruction__print_assembly(const struct instruction *instruction, uint64_t ip, FILE *out)
{
	static const ZydisFormatterProperty unpadded[] = {
		ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
		ZYDIS_FORMATTER_PROP_DISP_PADDING,
		ZYDIS_FORMATTER_PROP_IMM_PADDING,
	};
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecoder decoder = decoder_for(instruction);
	ZydisDecodedInstruction decoded;
	ZydisFormatter formatter;
	char text[256];

	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, true);
	for (size_t i = 0; i < sizeof(unpadded) / sizeof(*unpadded); i++)
		ZydisFormatterSetProperty(&formatter, unpadded[i], ZYDIS_PADDING_DISABLED);
	if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, instruction->bytes, instruction->size,
					       &decoded, operands)) ||
	    ZYAN_FAILED(ZydisFormatterFormatInstruction(&formatter, &decoded, operands,
							decoded.operand_count_visible, text,
							sizeof(text), ip, NULL)))
		return fprintf(out, "(bad)");
	return fprintf(out, "%s", text);
}
