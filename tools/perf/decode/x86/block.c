// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Besides finding where a block ends, this looks for the few idioms that make
 * a call, a return or a jump mean something else. It goes by the code, not by
 * names, so stripped and hand-written programs work too:
 *
 *	retpoline	call 1f; <trap>; 1: mov %reg,(%rsp); ret	an indirect jump
 *	return thunk	call 1f; <trap>; 1: lea 8(%rsp),%rsp; ret	a return
 *	fenced thunk	lfence; jmp *%reg				an indirect jump
 *	HotSpot's stub	mov $method,%rbx; jmp elsewhere			part of a call
 *	HotSpot's throw	pop %rdx; ...; jmp *%reg			leaves a method
 *	setjmp		reads (%rsp) and takes the address 8(%rsp) on entry
 *	stack switch	loads %rsp from anywhere but %rbp
 */
#include "decode/x86/block.h"

#include <Zydis/Zydis.h>

#include "base/macros.h"

#define CODE_WINDOW 256
#define POP_RDX 0x5a
/* HotSpot jumps to the caller's handler within this many instructions of that pop. */
#define MAX_INSNS_AFTER_POP 3

/* Decodes one instruction after another. */
struct scanner {
	ZydisDecoder decoder;
	ZydisDecoderContext context;
	ZydisDecodedInstruction insn; /* valid after scanner__next() has returned true */
	const struct code *code;
	uint64_t address; /* of the next instruction, in the dso */
	uint64_t end; /* no byte is read from here on */
	size_t at, filled; /* bytes[at] is the code at address; at <= filled */
	uint8_t bytes[CODE_WINDOW];
};

/* What one instruction does with the stack pointer. */
enum stack_use {
	USES_NOTHING,
	REPLACES_RETURN = 1 << 0, /* mov %reg,(%rsp) */
	DROPS_RETURN = 1 << 1, /* lea 8(%rsp),%rsp */
	READS_RETURN = 1 << 2, /* mov (%rsp),%reg */
	READS_CALLER_STACK = 1 << 3, /* lea 8(%rsp),%reg */
	LOADS_STACK = 1 << 4, /* sets %rsp to what may be another stack */
	RESTORES_STACK = 1 << 5, /* sets %rsp within this stack: leave, mov %rbp,%rsp, lea */
	MOVES_STACK = 1 << 6, /* push, or sub from %rsp */
	POPS = 1 << 7,
	FENCES = 1 << 8, /* lfence, as the block's first instruction */
	READS_LOCAL = 1 << 9, /* mov -N(%rbp),%reg */
	LOADS_CONSTANT = 1 << 10, /* mov $N,%rbx */
};

static void scanner__start(struct scanner *scanner, const struct code *code, uint64_t address,
			   uint64_t limit)
{
	bool is_32_bit = dso__address_bits(code->dso) == 32;

	ZydisDecoderInit(&scanner->decoder,
			 is_32_bit ? ZYDIS_MACHINE_MODE_LONG_COMPAT_32 : ZYDIS_MACHINE_MODE_LONG_64,
			 is_32_bit ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
	scanner->code = code;
	scanner->address = address;
	scanner->end = address + limit;
	scanner->at = scanner->filled = 0;
}

/*
 * Zydis 4.0 does not know FRED's returns or APX's absolute jump. Each is described as the
 * older instruction that acts like it in a trace: IRETQ, or an indirect JMP.
 */
static bool decode_newer_branch(struct scanner *scanner)
{
	enum { ERET_SIZE = 4, JMPABS_SIZE = 11, REX2 = 0xd5, REX2_MAP_OR_W = 0x88 };
	const uint8_t *bytes = scanner->bytes + scanner->at;
	size_t left = scanner->filled - scanner->at;

	if (scanner->decoder.machine_mode != ZYDIS_MACHINE_MODE_LONG_64)
		return false;
	if (left >= ERET_SIZE && (bytes[0] == 0xf2 || bytes[0] == 0xf3) && bytes[1] == 0x0f &&
	    bytes[2] == 0x01 && bytes[3] == 0xca)
		scanner->insn = (ZydisDecodedInstruction){ .mnemonic = ZYDIS_MNEMONIC_IRETQ,
							   .length = ERET_SIZE };
	else if (left >= JMPABS_SIZE && bytes[0] == REX2 && !(bytes[1] & REX2_MAP_OR_W) &&
		 bytes[2] == 0xa1)
		scanner->insn = (ZydisDecodedInstruction){ .mnemonic = ZYDIS_MNEMONIC_JMP,
							   .length = JMPABS_SIZE };
	else
		return false;
	return true;
}

static bool scanner__next(struct scanner *scanner)
{
	if (scanner->filled - scanner->at < ZYDIS_MAX_INSTRUCTION_LENGTH) {
		scanner->filled = code__read(scanner->code, scanner->address, scanner->bytes,
					     min(scanner->end - scanner->address, CODE_WINDOW));
		scanner->at = 0;
	}
	if (!decode_newer_branch(scanner) &&
	    ZYAN_FAILED(ZydisDecoderDecodeInstruction(
		    &scanner->decoder, &scanner->context, scanner->bytes + scanner->at,
		    scanner->filled - scanner->at, &scanner->insn)))
		return false;
	scanner->at += scanner->insn.length;
	scanner->address += scanner->insn.length;
	return true;
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister name)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == name;
}

static bool is_stack_slot(const ZydisDecodedOperand *operand, int64_t offset)
{
	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
	       operand->mem.base == ZYDIS_REGISTER_RSP &&
	       operand->mem.index == ZYDIS_REGISTER_NONE && operand->mem.disp.value == offset;
}

static enum stack_use stack_use(const struct scanner *scanner)
{
	ZydisMnemonic mnemonic = scanner->insn.mnemonic;
	ZydisDecodedOperand operands[2], *to = &operands[0], *from = &operands[1];

	switch (mnemonic) {
	case ZYDIS_MNEMONIC_LEAVE:
		return RESTORES_STACK;
	case ZYDIS_MNEMONIC_PUSH:
		return MOVES_STACK;
	case ZYDIS_MNEMONIC_POP:
		/* 0x5c is pop %rsp. */
		return scanner->insn.opcode == 0x5c && !scanner->insn.raw.rex.B ? LOADS_STACK :
										  POPS;
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_LEA:
	case ZYDIS_MNEMONIC_XCHG:
	case ZYDIS_MNEMONIC_SUB:
		break;
	default:
		return USES_NOTHING;
	}
	if (scanner->insn.operand_width != 64 ||
	    ZYAN_FAILED(ZydisDecoderDecodeOperands(&scanner->decoder, &scanner->context,
						   &scanner->insn, operands, 2)))
		return USES_NOTHING;

	switch (mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
		if (is_register(to, ZYDIS_REGISTER_RSP))
			return is_register(from, ZYDIS_REGISTER_RBP) ? RESTORES_STACK : LOADS_STACK;
		if (is_stack_slot(to, 0))
			return REPLACES_RETURN;
		if (from->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    from->mem.base == ZYDIS_REGISTER_RBP && from->mem.disp.value < 0)
			return READS_LOCAL;
		if (is_register(to, ZYDIS_REGISTER_RBX) &&
		    from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
			return LOADS_CONSTANT;
		return is_stack_slot(from, 0) ? READS_RETURN : USES_NOTHING;
	case ZYDIS_MNEMONIC_LEA:
		if (is_register(to, ZYDIS_REGISTER_RSP))
			return is_stack_slot(from, 8) ? DROPS_RETURN : RESTORES_STACK;
		return is_stack_slot(from, 8) ? READS_CALLER_STACK : USES_NOTHING;
	case ZYDIS_MNEMONIC_XCHG:
		return is_register(to, ZYDIS_REGISTER_RSP) ||
				       is_register(from, ZYDIS_REGISTER_RSP) ?
			       LOADS_STACK :
			       USES_NOTHING;
	default:
		return is_register(to, ZYDIS_REGISTER_RSP) ? MOVES_STACK : USES_NOTHING;
	}
}

static uint16_t branch_flags(const ZydisDecodedInstruction *insn)
{
	switch (insn->mnemonic) {
	case ZYDIS_MNEMONIC_CALL:
		return BRANCH | BRANCH_CALL;
	case ZYDIS_MNEMONIC_RET:
		return BRANCH | BRANCH_RETURN;
	case ZYDIS_MNEMONIC_JMP:
		return BRANCH;
	case ZYDIS_MNEMONIC_SYSCALL:
	case ZYDIS_MNEMONIC_SYSENTER:
		return BRANCH | BRANCH_CALL | BRANCH_SYSCALL;
	case ZYDIS_MNEMONIC_SYSRET:
	case ZYDIS_MNEMONIC_SYSEXIT:
		return BRANCH | BRANCH_RETURN | BRANCH_SYSCALL;
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_INTO:
		return BRANCH | BRANCH_CALL | BRANCH_INTERRUPT;
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
		return BRANCH | BRANCH_RETURN | BRANCH_INTERRUPT;
	case ZYDIS_MNEMONIC_VMLAUNCH:
	case ZYDIS_MNEMONIC_VMRESUME:
		return BRANCH | BRANCH_CALL | BRANCH_VM_ENTRY;
	case ZYDIS_MNEMONIC_XBEGIN:
	case ZYDIS_MNEMONIC_XEND:
		return 0;
	default:
		return insn->meta.category == ZYDIS_CATEGORY_COND_BR ? BRANCH | BRANCH_CONDITIONAL :
								       0;
	}
}

/* If the code at @address is a REPLACES_RETURN or DROPS_RETURN and then a return: which one. */
static enum stack_use thunk_ending(const struct code *code, uint64_t address)
{
	struct scanner scanner;
	enum stack_use use;

	scanner__start(&scanner, code, address, 16);
	if (!scanner__next(&scanner))
		return USES_NOTHING;
	use = stack_use(&scanner) & (REPLACES_RETURN | DROPS_RETURN);
	if (!use || !scanner__next(&scanner) || scanner.insn.mnemonic != ZYDIS_MNEMONIC_RET)
		return USES_NOTHING;
	return use;
}

static uint16_t thunk_entry_traits(enum stack_use ending)
{
	if (ending == REPLACES_RETURN)
		return TRAIT_TO_STUB;
	return ending == DROPS_RETURN ? TRAIT_TO_RETURN_THUNK : 0;
}

/*
 * @last_use is the stack use of the instruction before the branch. @body_insns counts the
 * instructions before the branch, other than endbr64 and lfence.
 */
static void describe_branch(struct block *block, const struct scanner *scanner,
			    enum stack_use last_use, unsigned int body_insns)
{
	const struct symbol *symbol = block->start.symbol;
	bool direct = scanner->insn.raw.imm[0].is_relative;
	uint64_t target;

	if (direct)
		block->displacement = (int32_t)scanner->insn.raw.imm[0].value.s;
	else
		block->traits |= TRAIT_INDIRECT | (last_use == POPS ? TRAIT_AFTER_POP : 0);
	target = scanner->address + block->displacement;

	if (block->flags == (BRANCH | BRANCH_CALL) && direct) {
		enum stack_use ending = thunk_ending(scanner->code, target);

		if (ending || (!block->displacement && target < symbol->end))
			block->traits |= TRAIT_ACTS_AS_JUMP;
		if (!body_insns)
			block->entry_traits |= thunk_entry_traits(ending);
	} else if (block->flags == BRANCH && direct) {
		if (last_use == LOADS_CONSTANT && body_insns == 1 && symbol->dso->is_anonymous &&
		    block->start.offset && symbol->end &&
		    (target < symbol->start || target >= symbol->end))
			block->entry_traits |= TRAIT_TO_STUB;
	} else if (block->flags == BRANCH) {
		if (last_use == FENCES)
			block->entry_traits |= TRAIT_TO_STUB;
	} else if (block->flags == (BRANCH | BRANCH_RETURN)) {
		if (last_use == REPLACES_RETURN && body_insns == 1) {
			block->traits |= TRAIT_ACTS_AS_JUMP;
			block->entry_traits |= TRAIT_TO_STUB;
		}
	}

	if (!(block->flags & (BRANCH_CALL | BRANCH_RETURN)) ||
	    (block->traits & TRAIT_ACTS_AS_JUMP)) {
		bool may_leave = !direct || target < symbol->start || target >= symbol->end ||
				 (block->traits & TRAIT_ACTS_AS_JUMP);

		if (may_leave &&
		    dso__frame_state(scanner->code->dso, scanner->address - block->last_length) ==
			    FRAME_LIVE)
			block->traits |= TRAIT_FRAME_LIVE;
	}
}

/* @early_uses are the stack uses up to the first instruction that moves the stack pointer. */
static void describe_entry(struct block *block, unsigned int early_uses)
{
	const unsigned int saves_context = READS_RETURN | READS_CALLER_STACK;
	enum symbol_kind kind = block->start.symbol->kind;

	/* With -z now, a retpoline PLT starts with a thunk instead of the lazy-binding stub. */
	if (kind == SYMBOL_PLT_HEADER && !block->start.offset && !block->entry_traits)
		block->entry_traits |= TRAIT_TO_LAZY_STUB;
	if (kind == SYMBOL_PLT || kind == SYMBOL_PLT_HEADER || kind == SYMBOL_THUNK)
		block->entry_traits |= TRAIT_TO_STUB;
	if ((early_uses & saves_context) == saves_context)
		block->entry_traits |= TRAIT_TO_SETJMP;
}

struct block block__decode(const struct code *code, struct location start, uint64_t limit)
{
	struct block block = { .start = start };
	enum stack_use use = USES_NOTHING;
	unsigned int early_uses = 0, body_insns = 0, rdx_popped_at = 0;
	struct scanner scanner;

	scanner__start(&scanner, code, location__address(start), limit);
	while (block.insns < BLOCK_MAX_INSNS && scanner__next(&scanner)) {
		block.insns++;
		block.size += scanner.insn.length;
		block.last_length = scanner.insn.length;
		block.flags = branch_flags(&scanner.insn);
		if (block.flags) {
			describe_branch(&block, &scanner, use, body_insns);
			if (rdx_popped_at && block.insns - rdx_popped_at <= MAX_INSNS_AFTER_POP &&
			    block.flags == BRANCH && (block.traits & TRAIT_INDIRECT) &&
			    start.symbol->dso->is_anonymous)
				block.traits |= TRAIT_PASSES_EXCEPTION;
			break;
		}
		if (scanner.insn.mnemonic == ZYDIS_MNEMONIC_LFENCE && !body_insns)
			use = FENCES;
		if (scanner.insn.mnemonic == ZYDIS_MNEMONIC_ENDBR64 ||
		    scanner.insn.mnemonic == ZYDIS_MNEMONIC_LFENCE)
			continue;
		body_insns++;
		use = stack_use(&scanner);
		if (use == POPS && scanner.insn.opcode == POP_RDX && !scanner.insn.raw.rex.B)
			rdx_popped_at = block.insns;
		if (use == READS_LOCAL && body_insns == 1 && !start.offset)
			block.entry_traits |= TRAIT_TO_FRAME_USER;
		if (!(early_uses & MOVES_STACK))
			early_uses |= use;
		if (use & (LOADS_STACK | RESTORES_STACK))
			block.traits = use == LOADS_STACK ? TRAIT_LOADS_STACK :
							    TRAIT_RESTORES_STACK;
		/* What follows is another function. */
		if (scanner.address == start.symbol->end)
			break;
	}
	describe_entry(&block, early_uses);
	return block;
}

size_t instruction_length(const struct code *code, struct location at)
{
	struct scanner scanner;

	if (!at.symbol)
		return 0;
	scanner__start(&scanner, code, location__address(at), ZYDIS_MAX_INSTRUCTION_LENGTH);
	return scanner__next(&scanner) ? scanner.insn.length : 0;
}
