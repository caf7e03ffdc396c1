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

/* Nearly every rule is only offsets. Following those is many times quicker than evaluating it. */
struct unwind_offsets {
	bool are_whole_rule; /* if false, the rest means nothing */
	uint8_t cfa_register;
	uint32_t saved_set; /* a bit for each register that is saved in memory */
	int32_t cfa; /* from that register */
	int32_t saved[DWARF_REGISTER_COUNT]; /* from the CFA */
};

struct unwind_rule {
	struct unwind_offsets offsets;
	/* The canonical frame address: the caller's stack pointer, before its call. */
	struct unwind_expression cfa;
	/* Where each register was saved. An empty one is unchanged; for the ip, there is no caller. */
	struct unwind_expression saved[DWARF_REGISTER_COUNT];
	bool is_signal_frame; /* the caller was interrupted, and made no call */
};
