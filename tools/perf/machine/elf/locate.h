/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the files that a recording names. A file with another build id is never used. */
#pragma once

#include <limits.h>

#include "machine/elf/elf_file.h"

struct search_paths {
	const char *symfs; /* the root that --symfs gave, or "" */
	const char *os_release; /* the recording's, or "" */
	struct cursor vdso; /* the recording's own, if it has one */
	char cache[PATH_MAX]; /* the root of perf's build-id cache */
};

struct wanted_binary {
	const char *path; /* as recorded */
	const struct build_id *id; /* may be empty */
	uint64_t code_digest; /* 0 if the recording has none */
	bool path_is_current; /* the file at @path is known not to have changed since */
};

/*
 * These try several places, and fail with the most informative error: -ESTALE if a file has
 * another build id, and -EILSEQ if it has the id but other code.
 */
int locate__binary(const struct search_paths *paths, const struct wanted_binary *wanted,
		   struct elf_file *file);
int locate__vdso(const struct search_paths *paths, const struct build_id *id,
		 struct elf_file *file);
int locate__vmlinux(const struct search_paths *paths, const struct build_id *id,
		    struct elf_file *file);
/* The separate debug file of a @binary that was mapped from @path. */
int locate__debug_file(const struct search_paths *paths, const char *path,
		       const struct elf_file *binary, struct elf_file *file);
/* The file that dwz moved the shared parts of @debug into. */
int locate__shared_debug_file(const struct search_paths *paths, const struct elf_file *debug,
			      struct elf_file *file);
/* The symbols that a binary carries in .gnu_debugdata. */
int locate__mini_debug_info(const struct elf_file *binary, struct elf_file *file);

/* Whether a recording whose kernel has this @id, if any, was made under the running kernel. */
bool locate__is_running_kernel(const struct search_paths *paths, const struct build_id *id);
