/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The executable memory of a stopped process. */
#pragma once

#include "record/attach/target.h"

struct code_mapping {
	struct attached_mapping attached;
	int fd; /* of its file, or -1 */
};

/* All zeros is empty. */
struct target_code {
	VECTOR(struct code_mapping) mappings; /* in order of address */
	bool has_engine; /* a recorder's engine is there already */
	bool has_rseq_sections; /* a file declares restartable sequences */
};

int target_code__read(struct target_code *code, const struct target *target);
void target_code__free(struct target_code *code);
/* NULL if @address is not in code. */
const struct code_mapping *target_code__find(const struct target_code *code, uint64_t address);
/* The address of a syscall instruction, or 0. */
uint64_t target_code__find_syscall(const struct target_code *code, const struct target *target);
