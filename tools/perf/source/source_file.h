/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The source files that DWARF names. */
#pragma once

#include <stddef.h>

#include "machine/dso.h"

/*
 * Reads @file from this machine, or else from a debuginfod server. @build_id is that of the binary,
 * in hexadecimal. The text ends with a NUL and has no byte order mark; the caller frees it.
 */
int source_file__read(const char *build_id, const char *file, char **text, size_t *size);

/* Whether @file belongs to the system or the compiler, as stl_tree.h does. */
bool source_file__is_system(const char *file);

/* The line of @at. Where that is in an inlined system function, the user's line that calls it. */
struct source_line location__users_line(struct location at);
