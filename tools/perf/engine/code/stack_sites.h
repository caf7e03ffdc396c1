/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the instructions at which the engine writes a stack hint: see abi/stack_hint.h. */
#pragma once

#include "engine/code/instruction.h"

/*
 * If the instruction at @pc is one, @site describes it as an INSTRUCTION_*_STACK or an
 * INSTRUCTION_RUN_GOROUTINE. For a load, @site_bytes is a mov whose operand is the new pointer.
 */
bool stack_sites__find(struct instruction *site, uint8_t site_bytes[INSTRUCTION_READ_MAX],
		       const struct instruction *instruction, const uint8_t *bytes, uint64_t pc);
