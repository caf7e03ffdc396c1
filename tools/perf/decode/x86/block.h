/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A run of instructions up to the first that can branch, and what its code says about it. */
#pragma once

#include "machine/branch.h"

#define BLOCK_MAX_INSNS 255

struct block {
	struct location start;
	int32_t displacement; /* of a direct branch, from the end of the block */
	uint16_t size; /* 0 if there is no code here */
	uint16_t flags; /* of the last instruction; 0 if it is no branch */
	uint16_t traits; /* of a branch out of this block */
	uint16_t entry_traits; /* of a branch into it */
	uint8_t insns, last_length;
};

_Static_assert(sizeof(struct block) == 32, "the decoders read one or two for every branch");

/* Decodes no more than @limit bytes. */
struct block block__decode(struct location start, uint64_t limit);
/* The length of the instruction at @at, or 0 if it cannot be read. */
size_t instruction_length(struct location at);
