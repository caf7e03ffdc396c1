/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A raw name is the name of a symbol as its file has it: mangled, and perhaps with a version. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Without the version. @raw_name is not empty. */
size_t raw_name__length(const char *raw_name);
/* Demangled, and without the version. The caller frees the result; NULL when out of memory. */
char *raw_name__readable(const char *raw_name);
/* Whether two names at one address are spellings of one function, like write and __libc_write. */
bool raw_name__is_variant(const char *a, const char *b);
