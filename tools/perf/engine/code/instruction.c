// SPDX-License-Identifier: GPL-2.0-or-later
/* The tables follow the opcode maps of the Intel SDM, volume 2, appendix A. */
#include "engine/code/instruction.h"

#include <string.h>

/* What follows an opcode. The low bits are the size of an immediate operand. */
enum operand_form {
	IMMEDIATE_SIZE = 0x07,
	MODRM = 0x08,
	WORD = 0x10, /* an immediate of 4 bytes, or 2 after a 0x66 prefix */
	IN_OPCODE = 0x20, /* the opcode's low bits are a register */
	SPECIAL = 0x40, /* see classify_one_byte() and classify_two_byte() */
	PREFIX = 0x80,
};

#define ARITHMETIC(first) [(first)...(first) + 3] = MODRM, [(first) + 4] = 1, [(first) + 5] = WORD

/* An invalid opcode has no entry. The CPU rejects its copy just the same. */
static const uint8_t one_byte_forms[256] = {
	ARITHMETIC(0x00),
	ARITHMETIC(0x08),
	ARITHMETIC(0x10),
	ARITHMETIC(0x18),
	ARITHMETIC(0x20),
	ARITHMETIC(0x28),
	ARITHMETIC(0x30),
	ARITHMETIC(0x38),
	[0x26] = PREFIX,
	[0x2e] = PREFIX,
	[0x36] = PREFIX,
	[0x3e] = PREFIX,
	[0x40 ... 0x4f] = PREFIX,
	[0x50 ... 0x5f] = IN_OPCODE,
	[0x63] = MODRM,
	[0x64 ... 0x67] = PREFIX,
	[0x68] = WORD,
	[0x69] = MODRM | WORD,
	[0x6a] = 1,
	[0x6b] = MODRM | 1,
	[0x70 ... 0x7f] = SPECIAL | 1,
	[0x80] = MODRM | 1,
	[0x81] = MODRM | WORD,
	[0x83] = MODRM | 1,
	[0x84 ... 0x8f] = MODRM,
	[0x90 ... 0x97] = IN_OPCODE,
	[0x9d] = SPECIAL,
	[0xa0 ... 0xa3] = SPECIAL,
	[0xa8] = 1,
	[0xa9] = WORD,
	[0xb0 ... 0xb7] = IN_OPCODE | 1,
	[0xb8 ... 0xbf] = IN_OPCODE | WORD | SPECIAL,
	[0xc0 ... 0xc1] = MODRM | 1,
	[0xc2] = SPECIAL | 2,
	[0xc3] = SPECIAL,
	[0xc6] = MODRM | 1,
	[0xc7] = MODRM | WORD | SPECIAL,
	[0xc8] = 3,
	[0xca ... 0xcc] = SPECIAL,
	[0xcd] = SPECIAL | 1,
	[0xcf] = SPECIAL,
	[0xd0 ... 0xd3] = MODRM,
	[0xd5] = SPECIAL,
	[0xd8 ... 0xdf] = MODRM,
	[0xe0 ... 0xe3] = SPECIAL | 1,
	[0xe4 ... 0xe7] = 1,
	[0xe8 ... 0xe9] = SPECIAL | 4,
	[0xeb] = SPECIAL | 1,
	[0xf0] = PREFIX,
	[0xf2 ... 0xf3] = PREFIX,
	[0xf4] = SPECIAL,
	[0xf6 ... 0xf7] = MODRM | SPECIAL,
	[0xfe] = MODRM,
	[0xff] = MODRM | SPECIAL,
};

/* After 0x0f. */
static const uint8_t two_byte_forms[256] = {
	[0x00 ... 0x03] = MODRM,
	[0x05] = SPECIAL,
	[0x0b] = SPECIAL,
	[0x0d] = MODRM,
	[0x0f] = MODRM | 1,
	[0x10 ... 0x1f] = MODRM,
	[0x20 ... 0x23] = 1,
	[0x28 ... 0x2f] = MODRM,
	[0x34] = SPECIAL,
	[0x40 ... 0x6f] = MODRM,
	[0x70 ... 0x73] = MODRM | 1,
	[0x74 ... 0x76] = MODRM,
	[0x78] = MODRM | SPECIAL,
	[0x79 ... 0x7f] = MODRM,
	[0x80 ... 0x8f] = SPECIAL | 4,
	[0x90 ... 0x9f] = MODRM,
	[0xa3] = MODRM,
	[0xa4] = MODRM | 1,
	[0xa5 ... 0xa7] = MODRM,
	[0xab] = MODRM,
	[0xac] = MODRM | 1,
	[0xad] = MODRM,
	[0xae] = MODRM | SPECIAL,
	[0xaf ... 0xb9] = MODRM,
	[0xba] = MODRM | 1,
	[0xbb ... 0xc1] = MODRM,
	[0xc2] = MODRM | 1,
	[0xc3] = MODRM,
	[0xc4 ... 0xc6] = MODRM | 1,
	[0xc7] = MODRM,
	[0xc8 ... 0xcf] = IN_OPCODE,
	[0xd0 ... 0xff] = MODRM,
};

struct decoder {
	struct instruction *instruction;
	const uint8_t *bytes;
	unsigned int at; /* the next byte */
	bool operand16, locked;
	uint8_t repeat; /* the last of the prefixes 0xf2 and 0xf3, or 0 */
};

static void take_prefixes(struct decoder *decoder)
{
	struct instruction *instruction = decoder->instruction;

	for (; one_byte_forms[decoder->bytes[decoder->at]] & PREFIX &&
	       decoder->at < INSTRUCTION_SIZE_MAX;
	     decoder->at++) {
		uint8_t byte = decoder->bytes[decoder->at];

		/* A REX prefix counts only if it is the last. */
		instruction->rex = (byte & 0xf0) == 0x40 ? byte & 0x0f : 0;
		instruction->rex_at = decoder->at;
		if (byte == 0x66)
			decoder->operand16 = true;
		else if (byte == 0x67)
			instruction->address32 = true;
		else if (byte == 0x64 || byte == 0x65)
			instruction->segment = byte;
		else if (byte == 0xf2 || byte == 0xf3)
			decoder->repeat = byte;
		else if (byte == 0xf0)
			decoder->locked = true;
	}
}

static void name_register(struct instruction *instruction, unsigned int low_bits, enum rex_bit high)
{
	instruction->registers |= 1 << ((low_bits & 7) + (instruction->rex & high ? 8 : 0));
}

static void take_modrm(struct decoder *decoder)
{
	struct instruction *instruction = decoder->instruction;
	unsigned int modrm = decoder->bytes[decoder->at], mod = modrm >> 6, base = modrm & 7;

	instruction->modrm_at = decoder->at++;
	name_register(instruction, modrm >> 3, REX_R);
	if (mod == 0 && base == 5) {
		instruction->rip_relative = true;
		memcpy(&instruction->displacement, decoder->bytes + decoder->at, 4);
	} else if (mod != 3 && base == 4) {
		unsigned int sib = decoder->bytes[decoder->at++];

		name_register(instruction, sib >> 3, REX_X);
		base = sib & 7;
	}
	if (mod != 0 || base != 5)
		name_register(instruction, base, REX_B);
	if (mod == 1)
		decoder->at += 1;
	else if (mod == 2 || (mod == 0 && base == 5))
		decoder->at += 4;
}

static bool has_16_bit_operand(const struct decoder *decoder)
{
	return decoder->operand16 && !(decoder->instruction->rex & REX_W);
}

/* Intel and AMD disagree on what a branch with 16-bit operands does. */
static void set_kind(struct decoder *decoder, enum instruction_kind kind)
{
	bool odd = has_16_bit_operand(decoder) || decoder->locked;

	decoder->instruction->kind = odd ? INSTRUCTION_UNSUPPORTED : kind;
}

static void set_direct_branch(struct decoder *decoder, enum instruction_kind kind, int size)
{
	const uint8_t *operand = decoder->bytes + decoder->at;

	set_kind(decoder, kind);
	if (size == 1)
		decoder->instruction->displacement = (operand[0] ^ 0x80) - 0x80;
	else
		memcpy(&decoder->instruction->displacement, operand, 4);
}

/* The three bits of the ModRM byte that extend some opcodes. */
static unsigned int opcode_extension(const struct decoder *decoder)
{
	return decoder->bytes[decoder->at] >> 3 & 7;
}

static void classify_group_5(struct decoder *decoder)
{
	unsigned int extension = opcode_extension(decoder);

	if (extension == 2)
		set_kind(decoder, INSTRUCTION_INDIRECT_CALL);
	else if (extension == 4)
		set_kind(decoder, INSTRUCTION_INDIRECT_JUMP);
	else if (extension == 3 || extension == 5)
		set_kind(decoder, INSTRUCTION_UNSUPPORTED);
}

/* These two return the size of any operand that the table does not show. */
static unsigned int classify_one_byte(struct decoder *decoder)
{
	struct instruction *instruction = decoder->instruction;
	const uint8_t *operand = decoder->bytes + decoder->at;

	switch (instruction->opcode) {
	case 0x70 ... 0x7f:
		set_direct_branch(decoder, INSTRUCTION_CONDITION, 1);
		break;
	case 0x9d:
		set_kind(decoder, INSTRUCTION_POPF);
		break;
	case 0xa0 ... 0xa3: /* mov with a whole address */
		return instruction->address32 ? 4 : 8;
	case 0xb8 ... 0xbf: /* movabs */
		return instruction->rex & REX_W ? 4 : 0;
	case 0xc2:
		instruction->displacement = operand[0] | operand[1] << 8;
		set_kind(decoder, INSTRUCTION_RETURN);
		break;
	case 0xc3:
		set_kind(decoder, INSTRUCTION_RETURN);
		break;
	case 0xc7:
		if (operand[0] == 0xf8) {
			memcpy(&instruction->displacement, operand + 1, 4);
			set_kind(decoder, INSTRUCTION_XBEGIN);
		}
		break;
	case 0xcc:
		set_kind(decoder, INSTRUCTION_BREAKPOINT);
		break;
	case 0xcd:
		if (operand[0] == 0x80)
			set_kind(decoder, INSTRUCTION_LEGACY_SYSCALL);
		else if (operand[0] == 3)
			set_kind(decoder, INSTRUCTION_BREAKPOINT);
		break;
	case 0xe0 ... 0xe3:
		set_direct_branch(decoder, INSTRUCTION_LOOP, 1);
		break;
	case 0xe8:
		set_direct_branch(decoder, INSTRUCTION_CALL, 4);
		break;
	case 0xe9:
		set_direct_branch(decoder, INSTRUCTION_JUMP, 4);
		break;
	case 0xeb:
		set_direct_branch(decoder, INSTRUCTION_JUMP, 1);
		break;
	case 0xf4: /* hlt */
		instruction->kind = INSTRUCTION_FAULTING;
		break;
	case 0xf6: /* of this group, only test has an immediate */
		return opcode_extension(decoder) < 2;
	case 0xf7:
		if (opcode_extension(decoder) < 2)
			return has_16_bit_operand(decoder) ? 2 : 4;
		break;
	case 0xff:
		classify_group_5(decoder);
		break;
	default: /* far returns, and the prefix of APX */
		instruction->kind = INSTRUCTION_UNSUPPORTED;
	}
	return 0;
}

static unsigned int classify_two_byte(struct decoder *decoder)
{
	struct instruction *instruction = decoder->instruction;

	switch (instruction->opcode) {
	case 0x05:
		set_kind(decoder, INSTRUCTION_SYSCALL);
		break;
	case 0x0b: /* ud2 */
		instruction->kind = INSTRUCTION_FAULTING;
		break;
	case 0x78: /* extrq and insertq */
		return decoder->operand16 || decoder->repeat == 0xf2 ? 2 : 0;
	case 0x80 ... 0x8f:
		set_direct_branch(decoder, INSTRUCTION_CONDITION, 4);
		break;
	case 0xae:
		if (decoder->repeat == 0xf3 && opcode_extension(decoder) == 4)
			set_kind(decoder, INSTRUCTION_PTWRITE);
		break;
	default: /* sysenter */
		instruction->kind = INSTRUCTION_UNSUPPORTED;
	}
	return 0;
}

static unsigned int form_in_vector_map(struct instruction *instruction, unsigned int map)
{
	switch (map) {
	case 1:
		if (instruction->opcode == 0x77) /* vzeroupper */
			return 0;
		return MODRM | (two_byte_forms[instruction->opcode] == (MODRM | 1));
	case 2:
	case 5:
	case 6:
	case 9:
		return MODRM;
	case 3:
	case 8:
		return MODRM | 1;
	case 10:
		return MODRM | 4;
	default:
		instruction->kind = INSTRUCTION_UNSUPPORTED;
		return 0;
	}
}

/* Takes a VEX, EVEX or XOP prefix and the opcode. */
static unsigned int take_vector_opcode(struct decoder *decoder)
{
	struct instruction *instruction = decoder->instruction;
	const uint8_t *prefix = decoder->bytes + decoder->at;
	unsigned int map = prefix[1] & 0x1f, size = 3, with_vvvv = prefix[2];

	instruction->rex = (uint8_t)~prefix[1] >> 5;
	instruction->rex_at = decoder->at + 1;
	instruction->rex_inverted = true;
	if (prefix[0] == 0xc5) {
		instruction->rex &= REX_R;
		with_vvvv = prefix[1];
		map = 1;
		size = 2;
	} else if (prefix[0] == 0x62) {
		bool is_apx = prefix[1] & 8 || !(prefix[2] & 4);

		map = is_apx ? 0 : prefix[1] & 7;
		size = 4;
	}
	instruction->registers |= 1 << (~with_vvvv >> 3 & 15);
	instruction->opcode = prefix[size];
	decoder->at += size + 1;
	return form_in_vector_map(instruction, map);
}

/* Returns its enum operand_form, and adds to @extra_size. */
static unsigned int take_opcode(struct decoder *decoder, unsigned int *extra_size)
{
	struct instruction *instruction = decoder->instruction;
	const uint8_t *opcode = decoder->bytes + decoder->at;
	unsigned int form;

	if (opcode[0] == 0xc4 || opcode[0] == 0xc5 || opcode[0] == 0x62 ||
	    (opcode[0] == 0x8f && (opcode[1] & 0x1f) >= 8))
		return take_vector_opcode(decoder);
	if (opcode[0] != 0x0f) {
		instruction->opcode = opcode[0];
		decoder->at += 1;
		form = one_byte_forms[opcode[0]];
		if (form & SPECIAL)
			*extra_size = classify_one_byte(decoder);
		return form;
	}
	if (opcode[1] == 0x38 || opcode[1] == 0x3a) {
		instruction->opcode = opcode[2];
		decoder->at += 3;
		return MODRM | (opcode[1] == 0x3a);
	}
	instruction->opcode = opcode[1];
	decoder->at += 2;
	form = two_byte_forms[opcode[1]];
	if (form & SPECIAL)
		*extra_size = classify_two_byte(decoder);
	return form;
}

void instruction__decode(struct instruction *instruction, const uint8_t *bytes)
{
	struct decoder decoder = { .instruction = instruction, .bytes = bytes };
	unsigned int form, size = 0;

	*instruction = (struct instruction){ .kind = INSTRUCTION_PLAIN };
	take_prefixes(&decoder);
	form = take_opcode(&decoder, &size);
	if (form & MODRM)
		take_modrm(&decoder);
	if (form & IN_OPCODE)
		name_register(instruction, instruction->opcode, REX_B);
	if (form & WORD)
		size += has_16_bit_operand(&decoder) ? 2 : 4;
	size += decoder.at + (form & IMMEDIATE_SIZE);
	if (size > INSTRUCTION_SIZE_MAX) {
		instruction->kind = INSTRUCTION_UNSUPPORTED;
		size = INSTRUCTION_SIZE_MAX;
	}
	instruction->length = size;
}
