/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Matches a function against what the user typed: NAME, or NAME@PLACE, where the
 * place is a dso or a source file.
 */
#pragma once

#include <stdbool.h>

/*
 * Whether @name fits @wanted. If so, *@place is NULL, or else is a place that the
 * caller must still check; finding a source file can be slow.
 */
bool function_name__matches(const char *name, const char *wanted, const char **place);
/* Whether @place names the dso: "libc.so.6" and "libc" both name libc.so.6. */
bool function_name__is_dso(const char *place, const char *short_name);
/* Whether @place is the end of the path @file, which may be NULL. */
bool function_name__is_file(const char *place, const char *file);
