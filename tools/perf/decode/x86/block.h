/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A block is a sequence of instructions that ends at the first one that can branch.
 * It also ends, with no branch, at the end of its function or at BLOCK_MAX_INSNS.
 * Blocks may overlap: a jump into the middle of one starts another.
 */
#pragma once

#include "machine/branch.h"
#include "machine/code.h"

#define BLOCK_MAX_INSNS 255

struct block {
	struct location start;
	int32_t displacement; /* from the end of the block to a direct branch's target; else 0 */
	uint16_t size; /* in bytes; 0 if no code can be read here */
	uint16_t flags; /* enum branch_flag of the last instruction; 0 if it is no branch */
	uint16_t traits; /* enum branch_trait of a branch out of this block */
	uint16_t entry_traits; /* of a branch into it */
	uint8_t insns; /* the number of instructions, with the branch */
	uint8_t last_length; /* of the last instruction, in bytes */
};

_Static_assert(sizeof(struct block) == 32, "the decoders read one or two for every branch");

/* Decodes no more than @limit bytes. */
struct block block__decode(const struct code *code, struct location start, uint64_t limit);
/* The length of the instruction at @at, or 0 if it cannot be read. */
size_t instruction_length(const struct code *code, struct location at);
