/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds a recording among the notes of an x86-64 core file. */
#pragma once

#include <elf.h>

#include "data/read/source.h"

struct core_note {
	char owner[16]; /* empty if it is longer */
	uint32_t type;
	uint64_t position, size; /* of as much of its contents as the file holds */
};

/* These call @visit until it returns other than 0, and return that. -ENOEXEC: no such core. */
int core__for_each_segment(const struct source *source,
			   int (*visit)(const Elf64_Phdr *segment, void *context), void *context);
int core__for_each_note(const struct source *source,
			int (*visit)(const struct core_note *note, void *context), void *context);

/* Narrows the source's file to the recording that it holds. */
int core__find_recording(struct source *source, struct error *error);
