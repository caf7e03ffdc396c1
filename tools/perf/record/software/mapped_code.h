/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The files from which a process runs code, kept open so that the walker can read them.
 * They are read rather than mapped, since a file that shrinks would kill us.
 */
#pragma once

#include <stdbool.h>

#include "abi/engine.h"
#include "base/hash.h"
#include "base/ranges.h"
#include "base/vector.h"

/* One open file, shared by all processes that map it. */
struct code_file {
	int fd;
	uint64_t identity, version; /* its key in the table of open files */
	size_t users;
	bool has_markers; /* it has a call of perf_db_mark() */
};

/* Set @open_files; the rest starts as zeros. */
struct mapped_code {
	struct hash *open_files; /* struct code_file, for the whole recording */
	struct ranges ranges; /* value: the file; bias: what to add to an address for its offset */
	struct hash used_files; /* by their keys: those for which this is one of the users */
	bool has_markers; /* some file has */
};

/* @fd stays the caller's. Returns 1 if it replaces other code, 0 if not, or -errno. */
int mapped_code__add(struct mapped_code *code, const struct engine_mapping *mapping, int fd);
/* @to must be empty. */
int mapped_code__copy(struct mapped_code *to, const struct mapped_code *from);
/* Leaves it empty, and ready for use. */
void mapped_code__clear(struct mapped_code *code);
/* Leaves @page as it is where no file is mapped. */
void mapped_code__read_page(const struct mapped_code *code, uint64_t address,
			    uint8_t page[LOG_PAGE_SIZE]);
