/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A dso is a source of code and names: an ELF file, the kernel, or the anonymous
 * memory of one process. Dsos and their symbols last as long as their machine.
 *
 * An "address" here is the dso's own: the ELF virtual address, the same
 * wherever the file is loaded. In a file that is missing it is the file offset;
 * in the kernel and in anonymous memory, the address at run time.
 */
#pragma once

#include "base/build_id.h"
#include "machine/elf/symbol.h"

struct dso {
	struct machine *machine;
	const char *short_name, *long_name; /* valid text */
	struct build_id build_id; /* as recorded, or else the file's own once it is loaded */
	bool is_kernel; /* the kernel or a module */
	bool is_anonymous; /* memory with no file: the code of a JIT */
	bool is_written; /* some of its code was generated or patched at run time */
	bool is_stripped_v8; /* valid once it is loaded; see calls/stripped_v8.h */
};

/* A place in code. The symbol is NULL only where nothing is mapped. */
struct location {
	struct symbol *symbol;
	uint64_t offset; /* from the symbol's start */
};

static inline uint64_t location__address(struct location location)
{
	return location.symbol->start + location.offset;
}
