// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/instruction.h"

void instruction_reader__init(struct instruction_reader *reader, const struct symbol *function)
{
	bool narrow = dso__address_bits(function->dso) == 32;

	reader->function = function;
	reader->is_x86 = dso__is_x86(function->dso);
	reader->start = reader->size = 0;
	ZydisDecoderInit(&reader->decoder,
			 narrow ? ZYDIS_MACHINE_MODE_LONG_COMPAT_32 : ZYDIS_MACHINE_MODE_LONG_64,
			 narrow ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
	/* It gives the length, the mnemonic and the opcode. */
	ZydisDecoderEnableMode(&reader->decoder, ZYDIS_DECODER_MODE_MINIMAL, true);
}

static bool is_conditional(const ZydisDecodedInstruction *decoded)
{
	if (decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY)
		return false;
	if (decoded->opcode_map == ZYDIS_OPCODE_MAP_0F)
		return (decoded->opcode & 0xf0) == 0x80; /* jcc with a long offset */
	/* jcc with a short offset; loop and jrcxz. */
	return decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT &&
	       ((decoded->opcode & 0xf0) == 0x70 || (decoded->opcode & 0xfc) == 0xe0);
}

struct instruction instruction_reader__at(struct instruction_reader *reader, uint64_t address)
{
	uint64_t skipped = address - reader->start;
	ZydisDecodedInstruction decoded;

	if (!reader->is_x86)
		return (struct instruction){ 0 };
	if (skipped > reader->size || reader->size - skipped < ZYDIS_MAX_INSTRUCTION_LENGTH) {
		reader->start = address;
		reader->size = symbol__read_code(reader->function, address, reader->bytes,
						 sizeof(reader->bytes));
		skipped = 0;
	}
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&reader->decoder, NULL,
						      reader->bytes + skipped,
						      reader->size - skipped, &decoded)))
		return (struct instruction){ 0 };
	return (struct instruction){
		.length = decoded.length,
		.is_conditional = is_conditional(&decoded),
		.is_padding = decoded.mnemonic == ZYDIS_MNEMONIC_NOP ||
			      decoded.mnemonic == ZYDIS_MNEMONIC_INT3,
	};
}
