/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A private folder for temporary files that need names, because perf or SQLite opens them.
 * A guard process waits for ours to end, and removes the folder if we were killed.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "base/error.h"

struct scratch_folder {
	char path[PATH_MAX];
	int guard; /* a socket to the guard process */
};

/* Its name is @prefix and a random suffix. This forks, so call it before starting threads. */
int scratch_folder__make(struct scratch_folder *folder, const char *prefix, struct error *error);
/* The same, in $TMPDIR. Also sets @file to the path that @name will have in it. */
int scratch_folder__make_for(struct scratch_folder *folder, const char *name, char file[PATH_MAX],
			     struct error *error);
/* Ends the guard, and unless @keep removes the folder with all that is in it. */
void scratch_folder__close(struct scratch_folder *folder, bool keep);
