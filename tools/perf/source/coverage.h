/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Coverage of the source of binaries that were not built for it. The database has
 * the blocks that were executed; the code that was not is found by reading every
 * function of the binary. Files of the system and the compiler are left out.
 */
#pragma once

#include "base/hash.h"
#include "base/ranges.h"
#include "base/vector.h"
#include "machine/machine.h"

/* In the order in which lcov lists them. */
enum coverage_kind { COVERAGE_FUNCTION, COVERAGE_BRANCH, COVERAGE_LINE };

struct coverage_item {
	const char *file; /* valid text, with no "." or ".." in it; equal paths are one pointer */
	enum coverage_kind kind;
	unsigned int line;
	const char *name; /* of a function: its linkage name, as valid text; otherwise "" */
	unsigned int ordinal; /* of a branch: its position among those of its line, from 0 */
	uint64_t count; /* calls of a function, or executions */
	uint64_t taken; /* valid for a branch */
};

/* All zeros is empty. */
struct coverage {
	VECTOR(struct coverage_item) items; /* after coverage__finish(): sorted, and each once */

	/* Private. */
	struct hash files; /* by the hash of the text */
	struct arena arena;
	bool lacks_start; /* the trace does not have the entry to some program's main() */
};

/* One binary, and what was executed of it. */
struct covered_binary {
	struct machine *machine;
	struct dso *dso;
	struct ranges blocks; /* struct block_count */
	struct hash calls; /* uint64_t, by the function's address */
	struct arena arena;
};

/* Close it even after a failure. @build_id is in hexadecimal. */
int covered_binary__open(struct covered_binary *binary, const char *path, const char *build_id,
			 struct error *error);
void covered_binary__close(struct covered_binary *binary);

/* The rest return 0 or -errno. @taken is for a conditional branch at the end of the block. */
int covered_binary__add_block(struct covered_binary *binary, uint64_t address, uint64_t size,
			      uint64_t executions, uint64_t taken);
int covered_binary__add_calls(struct covered_binary *binary, uint64_t function, uint64_t calls);

int coverage__add_binary(struct coverage *coverage, const struct covered_binary *binary);
/* Adds up the items that several functions, inlined copies or binaries have in common. */
void coverage__finish(struct coverage *coverage);
void coverage__free(struct coverage *coverage);
