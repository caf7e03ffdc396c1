/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* The ending of "run": the top functions, and what to ask next. A failure is only a warning. */
void summary__print(const char *database_path, FILE *out);
/* As "report top", with no hints: for a temporary database. */
int summary__print_top(const char *database_path, FILE *out, struct error *error);
