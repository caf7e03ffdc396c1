// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/instruction.h"

#include <Zydis/Zydis.h>

struct instruction instruction__at(const struct symbol *function, uint64_t address)
{
	struct dso *dso = function->dso;
	uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;
	size_t size;

	if (!dso__is_x86(dso))
		return (struct instruction){ 0 };
	size = symbol__read_code(function, address, bytes, sizeof(bytes));
	if (dso__address_bits(dso) == 32)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &decoded)))
		return (struct instruction){ 0 };
	return (struct instruction){
		.length = decoded.length,
		.is_conditional = decoded.meta.category == ZYDIS_CATEGORY_COND_BR &&
				  decoded.mnemonic != ZYDIS_MNEMONIC_XBEGIN &&
				  decoded.mnemonic != ZYDIS_MNEMONIC_XEND,
		.is_padding = decoded.mnemonic == ZYDIS_MNEMONIC_NOP ||
			      decoded.mnemonic == ZYDIS_MNEMONIC_INT3,
	};
}
