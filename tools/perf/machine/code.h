/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The bytes of a dso as one process sees them now: its own patches lie over the file's bytes. */
#pragma once

#include <stddef.h>

#include "machine/location.h"

/* Valid until the address space changes. With only @dso set, it is the dso's own code. */
struct code {
	struct dso *dso;
	const struct pokes *patches; /* by address in the process; NULL if there are none */
	uint64_t bias; /* add it to the dso's address to get that in the process */
};

/* Copies up to @size bytes from the dso's @address, and returns how many there are. */
size_t code__read(const struct code *code, uint64_t address, uint8_t *bytes, size_t size);
/* Whether @bytes differ from those at @address. Bytes that are unknown do not count. */
bool code__differs(const struct code *code, uint64_t address, const uint8_t *bytes, size_t size);
/* Whether the process has written to any of these bytes. */
bool code__is_patched(const struct code *code, uint64_t address, size_t size);
