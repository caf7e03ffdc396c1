/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the ELF file that an exec would load, and whether the engine can trace it. */
#pragma once

#include <elf.h>

#include "abi/obstacle.h"
#include "engine/core/state.h"

#define ELF_SEGMENTS_MAX 64

struct elf_file {
	int fd;
	Elf64_Ehdr header;
	Elf64_Phdr segments[ELF_SEGMENTS_MAX];
};

/* The first line of a script. Both strings lie in @line. */
struct script {
	char line[SCRIPT_LINE_MAX + 1];
	const char *interpreter;
	const char *argument; /* or NULL */
};

struct program {
	int fd; /* of the ELF file; close-on-exec */
	/* The first is the file that was named, and each is the interpreter of the one before. */
	struct script scripts[SCRIPT_DEPTH_MAX];
	int script_count;
};

/*
 * Takes the arguments of execveat(). Unless it returns OBSTACLE_NONE, nothing is left open, and
 * the kernel should be asked: the exec may well fail, with an error that only it can tell.
 */
enum engine_obstacle program__open(struct program *program, int folder, const char *path,
				   int flags);

/* Reads the headers of elf->fd. Fails unless it is an x86-64 program that we can load. */
bool elf_file__read(struct elf_file *elf);
/* Leaves @path empty if the file names no dynamic linker. */
bool elf_file__read_interpreter(const struct elf_file *elf, char path[PATH_MAX]);
