/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The database's file, which gets its name only when it is whole. */
#pragma once

#include <limits.h>

#include "db/writer.h"

struct output {
	int fd;
	bool replace;
	/* Absolute, since a script may change the working folder. */
	char path[PATH_MAX], folder[PATH_MAX];
	char temporary[PATH_MAX]; /* empty while the file has no name */
};

/* Messages in @error leave the file's name to the caller. Close it even if this fails. */
int output__open(struct output *output, const struct db_options *options, struct error *error);
int output__publish(struct output *output, struct error *error);
void output__close(struct output *output);
