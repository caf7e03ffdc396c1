/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where programs call perf_db_mark(): the SDT notes that perf_db.h leaves in their files. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/vector.h"

struct marked_file {
	int fd; /* -1 if it has no sites */
	dev_t device;
	ino_t inode;
};

struct mark_site {
	int fd; /* of its file */
	uint64_t offset; /* of the instruction to probe, in that file */
	char text_register[8]; /* holds the marker's text; spelt as for uprobes: "di", "r8" */
};

/* All zeros is an empty set. A file counts once, however often it is added. */
struct mark_sites {
	VECTOR(struct marked_file) files;
	VECTOR(struct mark_site) sites;
};

/* Searches an ELF file and the libraries that it needs. */
int mark_sites__add_file(struct mark_sites *sites, const char *path, struct error *error);
/*
 * Does the same for each word of the command that names a program, so that
 * "taskset 1 ./a.out" works too.
 */
int mark_sites__add_command(struct mark_sites *sites, char *const *command);
void mark_sites__free(struct mark_sites *sites);
