/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The code that stands in for the program's branches. Each function expects the
 * cursor in r11 and nothing spilled. Those that return an offset end with a 32-bit
 * displacement there, which the caller links.
 */
#pragma once

#include "engine/code/emit.h"
#include "engine/code/instruction.h"

/* Where the jcc is in the sequence for a condition. */
#define CONDITION_JUMP_AT 8

uint32_t branches__condition(struct emitter *out, const struct instruction *instruction);
uint32_t branches__loop(struct emitter *out, const struct instruction *instruction);
uint32_t branches__jump(struct emitter *out);
/* To be linked to an ENTRY_CALL. The code that follows runs after the return. */
uint32_t branches__call(struct emitter *out, uint64_t return_pc);
/* A call of the next instruction, which only pushes its address. */
void branches__push_pc(struct emitter *out, uint64_t next_pc);
void branches__indirect_jump(struct emitter *out, const struct instruction *instruction,
			     const uint8_t *bytes);
void branches__indirect_call(struct emitter *out, const struct instruction *instruction,
			     const uint8_t *bytes);
void branches__return(struct emitter *out, uint16_t popped);
