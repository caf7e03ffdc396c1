/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * perf records the path, device and inode of a mapped file, and reads its build
 * id only when recording ends. By then the path may lead to another file: the
 * process was in another mount namespace, or the file has been rebuilt. The
 * device and inode reveal that, but only on the machine that made the recording.
 */
#pragma once

#include <time.h>

#include "base/hash.h"
#include "machine/mapping.h"

/* What the file at a mapping's path has to do with the one that was mapped. */
enum path_status {
	PATH_UNKNOWN,
	PATH_CURRENT, /* it is that file, unchanged */
	PATH_OTHER_FILE, /* it is another, and the mapping has no build id of its own */
};

/* All zeros knows nothing, and gives PATH_UNKNOWN. */
struct file_identities {
	bool recorded_here; /* on this machine, since it last booted */
	struct timespec recording_end; /* valid if @recorded_here; later if the file was copied */
	bool recording_is_original; /* it is the file that the recorder wrote, not a copy */
	struct hash known; /* enum path_status, by path and inode */
	struct arena arena;
};

/* @hostname and @os_release are those in the recording at @path. Any of them may be NULL. */
void file_identities__init(struct file_identities *identities, const char *path,
			   const char *hostname, const char *os_release);
void file_identities__free(struct file_identities *identities);

enum path_status file_identities__check(struct file_identities *identities,
					const struct mapping *mapping);
