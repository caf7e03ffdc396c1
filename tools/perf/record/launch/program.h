/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The file that a command names: where it is, and whether it can be traced in software. */
#pragma once

#include <limits.h>

#include "abi/obstacle.h"
#include "base/error.h"

/* Finds a program as execvp() would. */
int program__find(char path[PATH_MAX], const char *name, struct error *error);
/* Fails, and says why, if the software engine cannot run it or its interpreter. */
int program__check(const char *path, struct error *error);
const char *obstacle__describe(enum engine_obstacle obstacle);
