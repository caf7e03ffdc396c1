/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The database's file, which gets its name only when it is whole. */
#pragma once

#include <limits.h>

#include "db/writer.h"

struct db_file {
	int fd;
	bool replace;
	/* Absolute, since a script may change the working folder. */
	char path[PATH_MAX], folder[PATH_MAX];
	char temporary[PATH_MAX]; /* empty while the file has no name */
};

/* Messages in @error leave the file's name to the caller. Close it even if this fails. */
int db_file__open(struct db_file *file, const struct db_options *options, struct error *error);
int db_file__publish(struct db_file *file, struct error *error);
void db_file__close(struct db_file *file);
