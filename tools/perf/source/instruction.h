/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The little that counting by line must know of an x86 instruction. */
#pragma once

#include "machine/dso.h"

struct instruction {
	uint8_t length; /* 0 if there is no code here, or it is not x86 */
	bool is_conditional; /* a conditional branch */
	bool is_padding; /* a nop, or another instruction that compilers fill gaps with */
};

/* @address is the dso's, in or near @function. */
struct instruction instruction__at(const struct symbol *function, uint64_t address);
