/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

/*
 * The ending of "run": the top functions, and what to ask next. A failure is only a warning.
 * With @prefers_language they are those of Python, Node or Java, if the trace has any.
 */
void summary__print(const char *database_path, bool prefers_language, FILE *out);
/* As "report top", with no hints: for a temporary database. */
int summary__print_top(const char *database_path, FILE *out, struct error *error);
