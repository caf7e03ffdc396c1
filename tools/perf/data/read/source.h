/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The files that a recording is read from: one, or those of a "perf record
 * --threads" directory. A position names a byte in any of them; in the first
 * file it is the same as the offset.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

struct source_file {
	int fd;
	const char *name; /* within the directory, or NULL */
	uint64_t origin; /* the position of the file's first byte */
	uint64_t start, end; /* the positions of the recording within it */
};

struct source {
	const char *path;
	mode_t mode;
	gid_t group;
	VECTOR(struct source_file) files; /* the first has the header */
	struct arena names;
	char damage[256]; /* the first that anyone found, or empty */
};

/* Takes over @fd, even if it fails. A pipe is copied to a scratch file first. */
int source__open(struct source *source, int fd, const char *path, struct error *error);
void source__close(struct source *source);

/* Reads exactly @size bytes. */
int source__read(const struct source *source, uint64_t position, void *bytes, size_t size);

/* Notes what is wrong at @position, unless other damage is known already. */
void source__damaged(struct source *source, uint64_t position, const char *what);
