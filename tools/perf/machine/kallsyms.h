/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A copy of /proc/kallsyms, and of /proc/kcore if that is in the same folder.
 *
 * The copy may be from another boot, when the kernel was at another address.
 * The anchor is a symbol whose address the recording gives, usually _text. It
 * tells how far the kernel has moved.
 */
#pragma once

#include "machine/elf/symbol_table.h"

struct kallsyms;

struct kernel_anchor {
	const char *name;
	uint64_t address; /* 0 if it was hidden from the recorder */
};

/* -ENOKEY if the addresses in the file are hidden. */
int kallsyms__read(struct kallsyms **read, const char *path, const struct kernel_anchor *anchor);
void kallsyms__delete(struct kallsyms *kallsyms);

/* Whether the kernel was at another address in the recording. */
bool kallsyms__has_moved(const struct kallsyms *kallsyms);
/* Adds the functions of a @module, "[name]", or with NULL those of the kernel: 0 or -ENOMEM. */
int kallsyms__add_symbols(const struct kallsyms *kallsyms, const char *module,
			  struct symbol_table *table);
/* Copies up to @size bytes from kcore, and returns how many there are. @kallsyms may be NULL. */
size_t kallsyms__read_code(const struct kallsyms *kallsyms, uint64_t address, uint8_t *bytes,
			   size_t size);
