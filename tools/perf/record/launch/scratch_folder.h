/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A folder for a recording that is needed only until it is exported. perf may write several
 * files, so a file with no name will not do. Instead a guard process waits for ours to end, and
 * removes the folder if we were killed.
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
/* Ends the guard, and unless @keep removes the folder with all that is in it. */
void scratch_folder__close(struct scratch_folder *folder, bool keep);
