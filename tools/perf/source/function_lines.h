/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The cost of one function by inlined copy, by line and by block. Each list is
 * in order of address, and its items are numbered from 1; 0 stands for none.
 */
#pragma once

#include "source/instruction_counts.h"

#define COUNTED_BLOCK_SIZE_MAX 1024

struct line_cost {
	uint64_t insns, period;
};

struct counted_copy {
	const struct inlined_copy *copy;
	uint32_t parent; /* lower than its own number */
	struct line_cost self;
	struct line_cost total; /* with the copies inside it, but not the functions that it calls */
};

/* One line within one copy. */
struct counted_line {
	struct source_line source; /* with no file, it takes all the cost that has no line */
	uint32_t copy;
	uint64_t executions; /* of its most executed instruction */
	struct line_cost cost;
};

/* Consecutive instructions of one line, with one count. Only the last can be conditional. */
struct counted_block {
	uint64_t address;
	uint32_t line, size, insns;
	bool is_conditional;
	uint64_t executions;
	uint64_t taken; /* valid if @is_conditional */
	uint64_t period; /* a sampled instruction is a block of its own */
};

/* The calls of one function from one copy. */
struct counted_call {
	struct symbol *callee;
	uint32_t copy;
	uint64_t calls, period;
};

/* All zeros is empty. */
struct function_lines {
	VECTOR(struct counted_copy) copies;
	VECTOR(struct counted_line) lines;
	VECTOR(struct counted_block) blocks;
	VECTOR(struct counted_call) calls; /* empty if there are no copies */

	/* Private. */
	struct instruction_counts instructions;
	struct hash copy_numbers, line_numbers, call_numbers;
	struct hash caller_counts; /* by callee: how many copies call it */
};

/* Replaces what @lines holds: 0 or -ENOMEM. */
int function_lines__compute(struct function_lines *lines, const struct callees *callees,
			    const struct total *function);
/* The number of the copy that holds the instruction at @place, which has a symbol. */
uint32_t function_lines__copy_at(const struct function_lines *lines, struct location place);
/* Whether @calls gives @callee to @copy alone. One that it lacks goes to the function's own code. */
bool function_lines__is_only_caller(const struct function_lines *lines, uint32_t copy,
				    const struct symbol *callee);
void function_lines__free(struct function_lines *lines);
