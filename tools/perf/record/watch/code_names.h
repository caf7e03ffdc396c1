/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All the names that an ELF file gives its code, aliases too, and which of them a user means. */
#pragma once

#include "machine/elf/go_table.h"
#include "machine/elf/locate.h"

struct code_names {
	struct elf_file file, debug_file; /* the second is closed if there is none */
	struct go_table go_table;
	struct symbol_table symbols; /* never finished, so that no alias is lost */
};

/* Reads the file at @source, which was mapped from @path: 0 or -errno. Close it either way. */
int code_names__open(struct code_names *names, const struct search_paths *paths, const char *source,
		     const char *path);
void code_names__close(struct code_names *names);

/* Whether the symbol is the function @wanted, or a clone of it. A cold part is neither. */
bool raw_name__answers_to(const char *raw_name, const char *wanted);
/* Whether it is a clone to which the compiler may have given other arguments. */
bool raw_name__has_changed_arguments(const char *raw_name);
/* Whether it is a clone that may return nothing, or something else. */
bool raw_name__has_changed_result(const char *raw_name);
