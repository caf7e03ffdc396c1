/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files and lines from DWARF. One thread at a time. */
#pragma once

#include "machine/dso.h"
#include "machine/elf/locate.h"

struct source_lines;

/* Opens @file again, so that it shares nothing with other threads. NULL if it has no DWARF. */
struct source_lines *source_lines__new(const struct search_paths *paths,
				       const struct elf_file *file);
void source_lines__delete(struct source_lines *lines);

struct source_line source_lines__at(struct source_lines *lines, uint64_t address);
/* Where the function that starts at @address is defined. */
struct source_line source_lines__of_function(struct source_lines *lines, uint64_t address);
