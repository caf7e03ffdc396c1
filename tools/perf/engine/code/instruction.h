/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the translator needs to know of an x86-64 instruction: its length, whether it
 * branches, and where its operands are encoded. Zydis cannot serve here, since it needs
 * a C library, thread-local storage and the vector registers; the tests compare the two.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define INSTRUCTION_SIZE_MAX 15
/* Decoding may read this many bytes, whatever the instruction's length. */
#define INSTRUCTION_READ_MAX 32

enum instruction_kind {
	INSTRUCTION_PLAIN,
	INSTRUCTION_FAULTING, /* such as ud2: what follows is probably not code */
	INSTRUCTION_CONDITION, /* jcc */
	INSTRUCTION_LOOP, /* loop, loope, loopne and jrcxz */
	INSTRUCTION_JUMP,
	INSTRUCTION_CALL,
	INSTRUCTION_INDIRECT_JUMP,
	INSTRUCTION_INDIRECT_CALL,
	INSTRUCTION_RETURN,
	INSTRUCTION_SYSCALL,
	INSTRUCTION_LEGACY_SYSCALL, /* int $0x80 */
	INSTRUCTION_BREAKPOINT,
	INSTRUCTION_POPF,
	INSTRUCTION_XBEGIN,
	INSTRUCTION_PTWRITE,
	INSTRUCTION_UNSUPPORTED, /* its length may be wrong */

	/* Only stack_sites.h gives these. */
	INSTRUCTION_SAVE_STACK, /* lea 8(%rsp) to the register whose number is in @displacement */
	INSTRUCTION_FIND_HANDLER_STACK, /* lea 8(%rbp,%rcx),%rcx, as libgcc ends a throw */
	INSTRUCTION_LOAD_STACK,
	INSTRUCTION_RUN_GOROUTINE, /* loads the stack pointer too */
};

enum rex_bit { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

struct instruction {
	uint8_t kind, length;
	uint8_t opcode; /* its last byte */
	uint8_t rex; /* enum rex_bit, from any kind of prefix */
	/* Where the byte with REX_X and REX_B is, if @rex has either. VEX and EVEX invert them. */
	uint8_t rex_at;
	bool rex_inverted;
	uint8_t modrm_at; /* 0 if there is no ModRM byte */
	uint8_t segment; /* the prefix for FS or GS, or 0 */
	bool address32, rip_relative;
	/* A bit for each register number in its encoding. Some may mean vector registers. */
	uint16_t registers;
	/* Of a direct branch or a rip-relative operand; or the bytes that a return pops. */
	int32_t displacement;
};

void instruction__decode(struct instruction *instruction, const uint8_t *bytes);
