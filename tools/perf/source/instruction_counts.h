/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counts of each instruction of one function that was executed or sampled. */
#pragma once

#include "source/callees.h"
#include "source/instruction.h"

struct instruction_count {
	uint64_t address; /* in the dso */
	struct instruction instruction;
	uint64_t executions;
	uint64_t taken; /* valid if it is a conditional branch */
	uint64_t stub_insns; /* executed in the PLT entry that it leads to */
	uint64_t period;
};

/* All zeros is empty. */
struct instruction_counts {
	VECTOR(struct instruction_count) items; /* by address */
	/* The function used stubs or replaced code, and so cost more than its instructions show. */
	bool is_partial;
};

/* Replaces what @counts holds: 0 or -ENOMEM. */
int instruction_counts__compute(struct instruction_counts *counts, const struct callees *callees,
				const struct symbol *function);
void instruction_counts__free(struct instruction_counts *counts);
