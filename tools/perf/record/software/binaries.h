/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Identifies the files that a program maps, and keeps copies in perf's build-id cache. */
#pragma once

#include <limits.h>

#include "base/arena.h"
#include "base/build_id.h"
#include "base/hash.h"
#include "data/write/writer.h"

struct binaries {
	char cache[PATH_MAX]; /* empty if nothing is to be copied */
	bool warned; /* of a failed copy; only the first is reported */
	struct hash ids; /* struct build_id, by (device and inode, ctime and size) */
	struct hash by_id; /* code digests, by the hash of the id */
	struct arena arena; /* holds the values of both tables */
};

void binaries__init(struct binaries *binaries, bool copy);
void binaries__free(struct binaries *binaries);
/*
 * @fd is the file, and @path only its name. The id is empty if it cannot be read. It is the hash
 * of the file's contents if the file has no build id, or if other code is known by that id.
 */
struct build_id binaries__keep(struct binaries *binaries, int fd, const char *path);
/* Notes the code digest of the file that binaries__keep() gave this @id. */
void binaries__note_digest(const struct binaries *binaries, const struct build_id *id,
			   struct writer *writer);
