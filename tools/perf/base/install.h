/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <stddef.h>

#define PERF_DB_VERSION "1.0.0"

/*
 * The path of one of our own files, such as "scripts/python". They lie beside
 * the real executable, both in the build folder and in libexec/perf-db.
 */
int install__path(char *path, size_t size, const char *name);
