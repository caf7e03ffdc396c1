/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Walks the segments and notes of a 64-bit, little-endian ELF core file. */
#pragma once

#include <elf.h>
#include <stdbool.h>

#include "data/source.h"

struct core_note {
	char owner[16]; /* ends with a NUL; empty if the name is too long for it */
	uint32_t type;
	uint64_t position; /* of the note's contents */
	uint64_t size; /* less than the note claims if the file is cut short */
};

/*
 * These call @visit until it returns something other than 0, and return that value. They return
 * -ENOEXEC if the source's first file is not such a core.
 */
int elf_core__for_each_segment(const struct source *source,
			       int (*visit)(const Elf64_Phdr *segment, void *context),
			       void *context);
int elf_core__for_each_note(const struct source *source,
			    int (*visit)(const struct core_note *note, void *context),
			    void *context);

/* Whether the file ends before its table of segments does, or one of those. */
bool elf_core__is_cut(const struct source *source);
