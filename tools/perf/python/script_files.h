/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the scripts are: ours, beside the program, and then perf's. */
#pragma once

#include <limits.h>
#include <stdio.h>

#include "base/error.h"

/* @name is a path, or the name of one of those scripts, with or without ".py". */
int script_files__find(const char *name, char path[PATH_MAX], struct error *error);
/* A line for each script that can be named, with what it does. */
void script_files__list(FILE *out);
