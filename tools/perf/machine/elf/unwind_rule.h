/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How to get from the registers at one instruction to those of the function's caller. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* DWARF's numbers for x86-64. */
enum dwarf_register {
	DWARF_AX,
	DWARF_DX,
	DWARF_CX,
	DWARF_BX,
	DWARF_SI,
	DWARF_DI,
	DWARF_BP,
	DWARF_SP,
	DWARF_R8, /* and the seven after it */
	DWARF_IP = 16,
	DWARF_REGISTER_COUNT,
};

struct unwind_operation {
	uint8_t opcode; /* DW_OP_* */
	uint64_t first, second; /* its operands */
};

struct unwind_expression {
	const struct unwind_operation *operations;
	size_t count;
};

struct unwind_rule {
	/* The canonical frame address: the caller's stack pointer, before its call. */
	struct unwind_expression cfa;
	/* Where each register was saved. An empty one is unchanged; for the ip, there is no caller. */
	struct unwind_expression saved[DWARF_REGISTER_COUNT];
	bool is_signal_frame; /* the caller was interrupted, and made no call */
};
