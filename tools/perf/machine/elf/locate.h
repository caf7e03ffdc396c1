/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the files of a recording are looked for. None is taken whose build id differs. */
#pragma once

#include <limits.h>

#include "machine/elf/elf_file.h"

struct search_paths {
	const char *symfs; /* "" for none */
	const char *os_release; /* the recording's, or "" */
	struct cursor vdso; /* the recording's own, if it has one */
	char cache[PATH_MAX];
};

/* These return the most telling error of all the places that they tried. */
int locate__binary(const struct search_paths *paths, const char *path, const struct build_id *id,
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
