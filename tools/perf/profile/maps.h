/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The executable mappings that processes had at one moment, from /proc/PID/maps. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/vector.h"

struct process_map {
	pid_t pid;
	uint64_t start, end, offset, inode;
	/* If it maps the process's own executable: maps__comm_key() of the process. Otherwise 0. */
	uint64_t program_comm;
	const char *path; /* starts with '/' for a file; points into the parsed text */
	struct code_file *file; /* NULL until profile/code.c has looked for it */
};

/* All zeros is an empty set. */
struct process_maps {
	VECTOR(struct process_map) maps; /* by pid, then by address */
};

/* Appends the mappings of a process, if it exists, as lines of text. */
void maps__print(FILE *out, pid_t pid);
/* Cuts @text, which maps__print() made, into strings. It must outlive @set. */
int maps__parse(struct process_maps *set, char *text);
/* NULL if @set has no mapping there. */
const struct process_map *maps__find(const struct process_maps *set, pid_t pid, uint64_t address);

/* A number other than 0 that stands for a command name of up to 15 bytes. */
uint64_t maps__comm_key(const char *comm);
