/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Identifies the files that a program maps, and keeps copies in perf's build-id cache. */
#pragma once

#include <limits.h>

#include "base/arena.h"
#include "base/build_id.h"
#include "base/hash.h"

struct binaries {
	char cache[PATH_MAX]; /* empty if nothing is to be copied */
	bool warned; /* of a failed copy; only the first is reported */
	struct hash ids; /* struct build_id, by (device and inode, ctime and size) */
	struct arena arena; /* holds the ids */
};

void binaries__init(struct binaries *binaries, bool copy);
void binaries__free(struct binaries *binaries);
/* @fd is the file, and @path only its name. The id is empty if it cannot be read. */
struct build_id binaries__keep(struct binaries *binaries, int fd, const char *path);
