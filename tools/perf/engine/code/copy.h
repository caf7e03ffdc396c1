/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copies an instruction that does not branch, so that it does in the cache what it did in place. */
#pragma once

#include "engine/code/emit.h"
#include "engine/code/instruction.h"

/* @bytes are the instruction's, and INSTRUCTION_READ_MAX of them can be read. */
void copy__instruction(struct emitter *out, const struct instruction *instruction,
		       const uint8_t *bytes);
/* Loads its ModRM operand into rcx, which is spilled but still has the program's value. */
void copy__load_operand(struct emitter *out, const struct instruction *instruction,
			const uint8_t *bytes, bool wide);
