/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The little that counting by line must know of an x86 instruction. */
#pragma once

#include <Zydis/Decoder.h>

#include "machine/dso.h"

struct instruction {
	uint8_t length; /* 0 if there is no code here, or it is not x86 */
	bool is_conditional; /* a conditional branch */
	bool is_padding; /* a nop, or another instruction that compilers fill gaps with */
};

/* Decodes the instructions of one function. It is quickest when the addresses ascend. */
struct instruction_reader {
	const struct symbol *function;
	bool is_x86;
	ZydisDecoder decoder;
	uint64_t start; /* the address of @bytes */
	size_t size; /* how many of them are valid */
	uint8_t bytes[256];
};

void instruction_reader__init(struct instruction_reader *reader, const struct symbol *function);
/* @address is the dso's, in or near the function. */
struct instruction instruction_reader__at(struct instruction_reader *reader, uint64_t address);
