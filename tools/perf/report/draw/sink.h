/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A report's file. It appears only when whole, and is no more readable than its database. */
#pragma once

#include <stdio.h>

#include "base/error.h"

struct sink {
	FILE *file;
	const char *path;
	char *temporary; /* NULL where a pipe, a device or a link is written directly */
};

/* A @path of NULL or "-" is standard output. */
int sink__open(struct sink *sink, const char *path, const char *database_path, struct error *error);
/* Keeps the file if @result is 0. Returns that, or its own failure. */
int sink__close(struct sink *sink, int result, struct error *error);
