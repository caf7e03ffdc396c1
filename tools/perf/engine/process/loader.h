/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Does what the kernel does to start a program, in the process that it has started for us. */
#pragma once

#include "engine/core/state.h"
#include "engine/process/program.h"

/* What the kernel puts on the stack of a new program. */
struct initial_stack {
	uint64_t *start; /* argc */
	char **argv, **environment;
	uint64_t *auxv;
};

/* An ELF file in memory. */
struct image {
	struct elf_file elf;
	uint64_t bias; /* what is added to its addresses */
	uint64_t start, end;
};

struct loader {
	struct image program, linker; /* linker.elf.fd is NO_FD for a static program */
};

struct initial_stack initial_stack__parse(uint64_t *start);
/* Takes the last variable out of the environment. */
void initial_stack__drop_last_variable(struct initial_stack *stack);

/* Maps the program in @fd, and its dynamic linker. */
bool loader__map(struct loader *loader, int fd);
/*
 * Makes the stack and the kernel describe the program, whose path was given as @name; tells
 * the recorder of its code; and sets the thread's registers. The environment's strings end at
 * @strings_end.
 */
void loader__start(struct loader *loader, struct thread *thread, const struct initial_stack *stack,
		   const char *name, const char *strings_end);
