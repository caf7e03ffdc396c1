// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A hint costs as much as some hundreds of branches, and most writes to the stack pointer only
 * free a variable array or undo an alignment. So this goes by the code around them. A place
 * that it misses is left to inference, and one too many only costs time.
 */
#include "engine/code/stack_sites.h"

#include "engine/core/state.h"
#include "engine/core/user.h"

#define MOV_TO_OPERAND 0x89
#define MOV_FROM_OPERAND 0x8b
#define LEA 0x8d
#define LEAVE 0xc9
#define MODRM_DIRECT 0xc0
/* A switch restores the registers, and jumps within this many bytes. */
#define SWITCH_SIZE_MAX 192
/* V8 may skip one store on the way. */
#define SKIP_SIZE_MAX 4

/* A function that only restores its own stack pointer has kept it in one of these; 0xf000 is r12-r15. */
#define CALLEE_SAVED (1 << RBX | 1 << RSP | 1 << RBP | 0xf000)

/* Each starts with lea 8(%rsp), which is the caller's stack pointer. */
#define GLIBC_SETJMP "\x48\x8d\x54\x24\x08\x64\x48\x33\x14\x25\x30" /* and scrambles it */
#define MUSL_SETJMP "\x48\x8d\x54\x24\x08\x48\x89\x57\x30"
#define GETCONTEXT "\x48\x8d\x4c\x24\x08\x48\x89\x8f\xa0"

/* gcc's __builtin_eh_return(). rcx has the size of the frames that the exception leaves. */
#define FIND_HANDLER_STACK "\x48\x8d\x4c\x0d\x08"
#define RCX_TO_RSP "\x48\x89\xcc"

/* Go's gogo() loads the pointer just after it has put the goroutine into r14. */
#define GO_SETS_R14 "\x49\x89\xd6"
#define GOGO GO_SETS_R14 "\x48\x8b\x23"
/* Go's systemstack() loads the pointer to return to its own caller, which needs no hint. */
#define GO_LEAVES_SYSTEM_STACK "\x48\x8b\x60\x38\x48\xc7\x40\x38"

static bool code_is(uint64_t pc, const char *expected)
{
	char found[INSTRUCTION_READ_MAX];

	return user__read(found, pc, strlen(expected)) &&
	       !memcmp(found, expected, strlen(expected));
}

static unsigned int register_field(const struct instruction *instruction, const uint8_t *bytes)
{
	return (bytes[instruction->modrm_at] >> 3 & 7) | (instruction->rex & REX_R ? 8 : 0);
}

/* The register that the operand is, or that its address is based on. */
static unsigned int operand_register(const struct instruction *instruction, const uint8_t *bytes)
{
	const uint8_t *modrm = bytes + instruction->modrm_at;
	bool has_sib = *modrm < MODRM_DIRECT && (*modrm & 7) == RSP;

	return (modrm[has_sib] & 7) | (instruction->rex & REX_B ? 8 : 0);
}

/* Whether it is a mov or an lea into rsp. */
static bool sets_stack_pointer(const struct instruction *instruction, const uint8_t *bytes)
{
	if (instruction->modrm_at != 2 || !(instruction->rex & REX_W))
		return false;
	if (instruction->opcode == MOV_TO_OPERAND)
		return bytes[2] >= MODRM_DIRECT && operand_register(instruction, bytes) == RSP;
	return (instruction->opcode == MOV_FROM_OPERAND || instruction->opcode == LEA) &&
	       register_field(instruction, bytes) == RSP;
}

/* Whether the code at @pc goes straight to an indirect jump or a return, on this same stack. */
static bool leads_to_jump(uint64_t pc)
{
	uint8_t bytes[SWITCH_SIZE_MAX + INSTRUCTION_READ_MAX] = { 0 };
	size_t size = user__read_some(bytes, pc, SWITCH_SIZE_MAX);
	struct instruction next = { 0 };

	for (size_t at = 0; at < size; at += next.length) {
		/* glibc tests a thread's flag for shadow stacks on the way. */
		bool tested_thread = next.segment;

		instruction__decode(&next, bytes + at);
		if (next.kind == INSTRUCTION_CONDITION &&
		    (uint32_t)next.displacement <= SKIP_SIZE_MAX)
			continue;
		if (next.kind == INSTRUCTION_CONDITION)
			return tested_thread;
		if (next.kind != INSTRUCTION_PLAIN)
			return next.kind == INSTRUCTION_RETURN ||
			       next.kind == INSTRUCTION_INDIRECT_JUMP;
		if (bytes[at] == LEAVE || (sets_stack_pointer(&next, bytes + at) &&
					   !(next.opcode == LEA && next.registers == 1 << RSP)))
			return false;
	}
	return false;
}

static bool loads_from_own_frame(const struct instruction *load, const uint8_t *bytes)
{
	unsigned int source = operand_register(load, bytes);

	if (bytes[load->modrm_at] >= MODRM_DIRECT)
		return CALLEE_SAVED >> source & 1;
	return !load->rip_relative && (source == RSP || source == RBP);
}

/* Whether the straight code at @pc goes on to "mov %rcx,%rsp". */
static bool loads_stack_from_rcx(uint64_t pc)
{
	uint8_t bytes[SWITCH_SIZE_MAX + INSTRUCTION_READ_MAX] = { 0 };
	size_t size = user__read_some(bytes, pc, SWITCH_SIZE_MAX);
	struct instruction next = { .kind = INSTRUCTION_PLAIN };

	for (size_t at = 0; at < size && next.kind == INSTRUCTION_PLAIN; at += next.length) {
		if (!memcmp(bytes + at, RCX_TO_RSP, strlen(RCX_TO_RSP)))
			return true;
		instruction__decode(&next, bytes + at);
	}
	return false;
}

static bool find_save(struct instruction *site, const struct instruction *lea, const uint8_t *bytes,
		      uint64_t pc)
{
	if (memcmp(bytes + 3, GLIBC_SETJMP + 3, 2) != 0 ||
	    !(code_is(pc, GLIBC_SETJMP) || code_is(pc, MUSL_SETJMP) || code_is(pc, GETCONTEXT)))
		return false;
	*site = *lea;
	site->kind = INSTRUCTION_SAVE_STACK;
	site->displacement = (int32_t)register_field(lea, bytes);
	return true;
}

bool stack_sites__find(struct instruction *site, uint8_t site_bytes[INSTRUCTION_READ_MAX],
		       const struct instruction *instruction, const uint8_t *bytes, uint64_t pc)
{
	if (instruction->opcode == LEA && instruction->length == strlen(FIND_HANDLER_STACK) &&
	    !memcmp(bytes, FIND_HANDLER_STACK, instruction->length)) {
		*site = *instruction;
		site->kind = INSTRUCTION_FIND_HANDLER_STACK;
		return loads_stack_from_rcx(pc + instruction->length);
	}
	if (instruction->opcode == LEA)
		return find_save(site, instruction, bytes, pc);
	if (!sets_stack_pointer(instruction, bytes))
		return false;
	memcpy(site_bytes, bytes, INSTRUCTION_READ_MAX);
	if (instruction->opcode == MOV_TO_OPERAND) {
		unsigned int source = register_field(instruction, bytes);

		site_bytes[0] = 0x40 | REX_W | (source & 8 ? REX_B : 0);
		site_bytes[1] = MOV_FROM_OPERAND;
		site_bytes[2] = MODRM_DIRECT | RSP << 3 | (source & 7);
	}
	instruction__decode(site, site_bytes);
	site->kind = code_is(pc - strlen(GO_SETS_R14), GOGO) ? INSTRUCTION_RUN_GOROUTINE :
							       INSTRUCTION_LOAD_STACK;
	return !loads_from_own_frame(site, site_bytes) && leads_to_jump(pc + site->length) &&
	       !code_is(pc, GO_LEAVES_SYSTEM_STACK);
}
