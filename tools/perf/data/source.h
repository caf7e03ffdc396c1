/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A source is the set of files that a recording is read from: one file, or all
 * those of a "perf record --threads" directory.
 *
 * A position names a byte in any of them, as if they were laid end to end with
 * one unused position between two files. In the first file it equals the offset.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

struct source_file {
	int fd; /* owned; always a regular file */
	const char *name; /* within the directory; NULL if the source is a single file */
	uint64_t origin; /* the position of the file's first byte */
	uint64_t start, end; /* positions of the recording: the whole file, except in a core */
};

struct source {
	const char *path; /* valid text, for messages */
	mode_t mode; /* the permission bits that all the files have */
	gid_t group;
	VECTOR(struct source_file) files; /* by origin; the first has the header */
	struct arena names; /* holds @path and the files' names */
	char damage[256]; /* describes the first damage found; empty if there is none */
};

/* Reads exactly @size bytes, from one file. Any thread may call this. */
int source__read(const struct source *source, uint64_t position, void *bytes, size_t size);

/* Notes what is wrong at @position, unless other damage is known already. */
void source__damaged(struct source *source, uint64_t position, const char *what);

void source__close(struct source *source);
