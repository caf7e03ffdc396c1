/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a report goes. A file appears only when whole, and is no more readable than the database. */
#pragma once

#include <stdio.h>

#include "base/output_file.h"

struct sink {
	FILE *file; /* NULL unless it is open */
	const char *path; /* for messages */
	struct output_file whole; /* its fd is -1 for standard output, a pipe, a device or a link */
};

/* A @path of NULL or "-" is standard output. */
int sink__open(struct sink *sink, const char *path, const char *database_path, struct error *error);
/* Keeps the file if @err is 0. Returns @err, or its own failure. */
int sink__close(struct sink *sink, int err, struct error *error);
