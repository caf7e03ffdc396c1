/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A jitdump is the file in which a JIT logs each function that it generates, with
 * its name, time, bytes and source lines. Unlike a perf map, it can tell which
 * function was at an address when.
 */
#pragma once

#include "base/cursor.h"
#include "base/hash.h"
#include "base/vector.h"
#include "machine/elf/source_lines.h"

struct jit_line {
	uint64_t offset; /* from the function's start; the line holds up to the next one's */
	struct source_line source;
};

/* One function at one address. Code that is moved gives a second of these. */
struct jit_function {
	uint64_t time; /* from which it is there, in the dump's clock */
	uint64_t start, size;
	const char *name; /* bytes */
	const uint8_t *code;
	const struct jit_line *lines; /* by offset */
	size_t line_count;
	bool replaces; /* an earlier function had some of its addresses */
	bool is_replaced; /* a later one has */
};

struct jit_dump {
	VECTOR(struct jit_function *) functions; /* in the order of the file */
	bool uses_tsc; /* its clock is the TSC, and not CLOCK_MONOTONIC */
	struct arena arena;
};

/*
 * Reads every whole record; a JIT that was killed may have cut the last. @bytes must outlast
 * @dump. Returns 0, -EBADMSG if it is no jitdump, or -ENOMEM. Free it even after a failure.
 */
int jit_dump__parse(struct jit_dump *dump, struct cursor bytes);
void jit_dump__free(struct jit_dump *dump);

struct source_line jit_function__line(const struct jit_function *function, uint64_t offset);
