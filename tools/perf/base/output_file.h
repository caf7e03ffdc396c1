/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A file that gets its name only when it is whole, so that a failure or a kill
 * leaves neither half a file nor a damaged older one.
 *
 * Open it, write to @fd, publish it, and close it. Messages in @error leave the
 * file's name to the caller.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct output_file_options {
	const char *path; /* a symbolic link is followed; anything but a regular file is refused */
	bool replace; /* otherwise a file of that name is an error, -EEXIST */
	mode_t mode; /* the most that the file may allow; the umask applies too */
	gid_t group; /* for whom the group bits of @mode are meant */
};

struct output_file {
	int fd; /* open for reading and writing; -1 if opening failed, and after closing */
	bool replace;
	/* Both are absolute, since a script may change the working folder. */
	char path[PATH_MAX], folder[PATH_MAX];
	char temporary[PATH_MAX]; /* a hidden name to remove on closing; empty if there is none */
};

/* Close the file even if this fails. */
int output_file__open(struct output_file *file, const struct output_file_options *options,
		      struct error *error);
/* Whether the file may still take its name. Publishing asks this too. */
int output_file__check_name(const struct output_file *file, struct error *error);
/* Gives the file its name. */
int output_file__publish(struct output_file *file, struct error *error);
/* Leaves nothing behind unless the file was published. */
void output_file__close(struct output_file *file);
