// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What an instruction is, from its bytes. The IR will not do: it inverts and
 * folds conditions, and shows repeated and retried instructions as jumps.
 */
#include "valgrind/engine.h"

#include "libvex_guest_amd64.h"

#define CLIENT_REQUEST_SIZE 19
#define CLIENT_REQUEST_INSTRUCTIONS 5

#define REX_B 1
#define REX_X 2
#define REX_W 8
#define MOD_REGISTER 3
#define RM_SIB 4
#define RM_NO_BASE 5
#define SIB_NO_INDEX 4

struct prefixes {
	UInt size;
	UChar rex, segment;
	Bool repeat, address32;
};

static struct prefixes read_prefixes(const UChar *bytes, UInt size)
{
	struct prefixes found = { 0 };

	for (; found.size + 1 < size; found.size++) {
		UChar byte = bytes[found.size];

		if ((byte & 0xf0) == 0x40)
			found.rex = byte;
		else if (byte == 0x64 || byte == 0x65)
			found.segment = byte;
		else if (byte == 0x67)
			found.address32 = True;
		else if (byte == 0xf3)
			found.repeat = True;
		else if ((byte & 0xe7) != 0x26 && byte != 0x66 && byte != 0xf0 && byte != 0xf2)
			break;
	}
	return found;
}

static UInt modrm_reg(UChar modrm)
{
	return modrm >> 3 & 7;
}

static UInt kind_of(const UChar *opcode, UInt size)
{
	switch (opcode[0]) {
	case 0x70 ... 0x7f: /* jcc */
	case 0xe0 ... 0xe3: /* loop, jrcxz */
		return SPAN_CONDITIONAL + size;
	case 0xe8:
		return SPAN_CALL + size;
	case 0xe9:
	case 0xeb:
		return SPAN_JUMP;
	case 0xc2:
	case 0xc3:
		return SPAN_RETURN;
	case 0xcc: /* int3 */
	case 0xcd: /* int */
		return SPAN_SYSCALL;
	case 0xff:
		if (modrm_reg(opcode[1]) == 2)
			return SPAN_INDIRECT_CALL + size;
		return modrm_reg(opcode[1]) == 4 ? SPAN_INDIRECT_JUMP : SPAN_STRAIGHT;
	case 0x0f:
		if (opcode[1] == 0x05)
			return SPAN_SYSCALL;
		return (opcode[1] & 0xf0) == 0x80 ? SPAN_CONDITIONAL + size : SPAN_STRAIGHT;
	default:
		return SPAN_STRAIGHT;
	}
}

struct instruction instruction__classify(Addr address, UInt size)
{
	const UChar *bytes = (const UChar *)address;
	const UChar *opcode = bytes + read_prefixes(bytes, size).size;

	return (struct instruction){
		.address = address,
		.size = size,
		.count = size == CLIENT_REQUEST_SIZE ? CLIENT_REQUEST_INSTRUCTIONS : 1,
		.kind = kind_of(opcode, size),
	};
}

/* F3 0F AE /4, which Valgrind does not know. */
struct ptwrite {
	struct prefixes prefixes;
	UInt size, mod, base, index, scale;
	Bool has_base, has_index, rip_relative;
	Long displacement;
};

static Bool ptwrite__decode(struct ptwrite *ptwrite, Addr address)
{
	UChar bytes[2 * INSTRUCTION_SIZE_MAX] = { 0 };
	SizeT readable = maps__read(bytes, address, INSTRUCTION_SIZE_MAX);
	struct prefixes prefixes = read_prefixes(bytes, INSTRUCTION_SIZE_MAX);
	const UChar *at = bytes + prefixes.size;
	UInt mod = at[2] >> 6, base = at[2] & 7;

	if (!prefixes.repeat || at[0] != 0x0f || at[1] != 0xae || modrm_reg(at[2]) != 4)
		return False;
	at += 3;
	*ptwrite = (struct ptwrite){ .prefixes = prefixes, .mod = mod };
	ptwrite->rip_relative = mod == 0 && base == RM_NO_BASE;
	if (mod != MOD_REGISTER && base == RM_SIB) {
		ptwrite->scale = *at >> 6;
		ptwrite->index = modrm_reg(*at) + (prefixes.rex & REX_X ? 8 : 0);
		ptwrite->has_index = ptwrite->index != SIB_NO_INDEX;
		base = *at++ & 7;
	}
	ptwrite->has_base = mod != 0 || base != RM_NO_BASE;
	ptwrite->base = base + (prefixes.rex & REX_B ? 8 : 0);
	if (mod == 1) {
		ptwrite->displacement = (*at++ ^ 0x80) - 0x80;
	} else if (mod == 2 || !ptwrite->has_base) {
		Int wide;

		VG_(memcpy)(&wide, at, sizeof(wide));
		ptwrite->displacement = wide;
		at += sizeof(wide);
	}
	ptwrite->size = at - bytes;
	return ptwrite->size <= readable;
}

UInt ptwrite__size(Addr address)
{
	struct ptwrite ptwrite;

	return ptwrite__decode(&ptwrite, address) ? ptwrite.size : 0;
}

static IRExpr *get_state(IRSB *block, UInt offset)
{
	return ir__bind(block, IRExpr_Get(offset, Ity_I64));
}

static IRExpr *get_register(IRSB *block, UInt number)
{
	return get_state(block, offsetof(VexGuestAMD64State, guest_RAX) + number * sizeof(ULong));
}

static IRExpr *apply(IRSB *block, IROp operation, IRExpr *left, IRExpr *right)
{
	return ir__bind(block, IRExpr_Binop(operation, left, right));
}

static IRExpr *operand_address(IRSB *block, const struct ptwrite *ptwrite, Addr address)
{
	Addr origin = ptwrite->rip_relative ? address + ptwrite->size : 0;
	IRExpr *sum = mkIRExpr_HWord(origin + ptwrite->displacement);

	if (ptwrite->has_base)
		sum = apply(block, Iop_Add64, get_register(block, ptwrite->base), sum);
	if (ptwrite->has_index)
		sum = apply(block, Iop_Add64, sum,
			    apply(block, Iop_Shl64, get_register(block, ptwrite->index),
				  IRExpr_Const(IRConst_U8(ptwrite->scale))));
	if (ptwrite->prefixes.address32)
		sum = apply(block, Iop_And64, sum, mkIRExpr_HWord(0xffffffff));
	if (ptwrite->prefixes.segment) {
		UInt base = ptwrite->prefixes.segment == 0x64 ?
				    offsetof(VexGuestAMD64State, guest_FS_CONST) :
				    offsetof(VexGuestAMD64State, guest_GS_CONST);

		sum = apply(block, Iop_Add64, sum, get_state(block, base));
	}
	return sum;
}

IRExpr *ptwrite__operand(IRSB *block, Addr address, UInt *width)
{
	struct ptwrite ptwrite = { 0 };
	IRExpr *place;

	ptwrite__decode(&ptwrite, address);
	*width = ptwrite.prefixes.rex & REX_W ? 8 : 4;
	if (ptwrite.mod == MOD_REGISTER)
		return get_register(block, ptwrite.base);
	place = operand_address(block, &ptwrite, address);
	if (*width == 8)
		return ir__bind(block, IRExpr_Load(Iend_LE, Ity_I64, place));
	return ir__bind(block, IRExpr_Unop(Iop_32Uto64,
					   ir__bind(block, IRExpr_Load(Iend_LE, Ity_I32, place))));
}
