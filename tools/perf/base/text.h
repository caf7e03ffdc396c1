/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Names in a trace are arbitrary bytes; SQL, Python and JSON want UTF-8.
 *
 * text__from_bytes() writes a NUL, and each byte that is not part of valid
 * UTF-8, as \xNN. So that this can be undone, a backslash that stands before
 * an "x" is written as \x5c. Everything else is unchanged.
 */
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdio.h>

#include "base/macros.h"

/* The caller frees the result; NULL when out of memory. */
char *text__from_bytes(const void *bytes, size_t size);
/* Skips the byte order mark that some editors and runtimes put at the start of a UTF-8 file. */
char *text__skip_bom(char *text);
/* What follows @prefix in @text; NULL if it does not start so. */
const char *text__after(const char *text, const char *prefix);
/* snprintf() for a file name: 0 or -ENAMETOOLONG. */
int text__format_path(char path[PATH_MAX], const char *format, ...) PRINTF_LIKE(2, 3);

/* The length of the valid UTF-8 character at @bytes, or 0. */
size_t text__character_size(const unsigned char *bytes, size_t size);
/* The code of a valid character that is a C0 or C1 control, or 0. */
unsigned int text__control_code(const unsigned char *character);
/* Prints control characters and invalid bytes as \xNN. */
void text__print(FILE *out, const char *text);
/* The same, and @separator as \xNN too. */
void text__print_field(FILE *out, const char *text, char separator);
