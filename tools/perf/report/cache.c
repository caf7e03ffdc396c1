// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/db_format.h"
#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "report/ask/database.h"

/* No program can set a file's change time, so this changes with any write. */
static uint64_t fingerprint(const struct stat *status)
{
	uint64_t facts[] = { status->st_ino,	     status->st_size,
			     status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
			     status->st_ctim.tv_sec, status->st_ctim.tv_nsec };

	return hash__bytes(facts, sizeof(facts));
}

/* A recording that is a folder has its records in the files at the top of it. */
static uint64_t fingerprint_files(const char *folder)
{
	DIR *listing = opendir(folder);
	const struct dirent *entry;
	struct stat status;
	uint64_t sum = 0;

	if (!listing)
		return 0;
	while ((entry = readdir(listing)))
		if (!fstatat(dirfd(listing), entry->d_name, &status, 0) && S_ISREG(status.st_mode))
			sum += fingerprint(&status);
	closedir(listing);
	return sum;
}

/* Another release may decode differently, or have more tables. */
void cache__make_key(char key[CACHE_KEY_SIZE], const char *recording, const struct stat *status,
		     int table_count)
{
	snprintf(key, CACHE_KEY_SIZE, "%s/%d/%016" PRIx64, PERF_DB_VERSION, table_count,
		 S_ISDIR(status->st_mode) ? fingerprint_files(recording) : fingerprint(status));
}

enum cache_state cache__check(const char *path, const char *key, uid_t recording_owner)
{
	/* A database with no key is one that the user exported under this name. */
	static const char sql[] = "SELECT ifnull((SELECT iif(value = %Q, %d, %d) FROM trace_info"
				  " WHERE key = %Q), %d)";
	struct error error = { 0 };
	struct database database;
	struct stat status;
	int64_t state;
	int err;

	if (lstat(path, &status))
		return CACHE_MUST_BE_MADE;
	/* In a shared folder, a stranger could put any answers under this name. */
	if (!S_ISREG(status.st_mode) ||
	    (status.st_uid != geteuid() && status.st_uid != recording_owner))
		return CACHE_NAME_IS_TAKEN;
	/* A power cut can leave an empty file. */
	if (!status.st_size)
		return CACHE_MUST_BE_MADE;
	if (db_file__kind(path) != DB_FILE_COMPACT)
		return CACHE_NAME_IS_TAKEN;
	err = database__open(&database, path, &error);
	if (!err)
		err = database__integer(&database, &state, sql, key, CACHE_IS_CURRENT,
					CACHE_MUST_BE_MADE, CACHE_KEY_NAME, CACHE_NAME_IS_TAKEN);
	database__close(&database);
	return err ? CACHE_MUST_BE_MADE : (enum cache_state)state;
}

/* Links are followed, so that the cache of /dev/stdin goes beside the real file, not in /dev. */
int cache__name(char cache[PATH_MAX], const char *recording)
{
	struct stat status;
	char real[PATH_MAX];
	int err;

	if (lstat(recording, &status))
		return -errno;
	if (!S_ISREG(status.st_mode) && !realpath(recording, real))
		return -errno;
	err = text__format_path(cache, "%s" DB_CACHE_SUFFIX,
				S_ISREG(status.st_mode) ? recording : real);
	if (err)
		return err;
	return lstat(cache, &status) && errno != ENOENT ? -errno : 0;
}

int cache__check_folder(const char *path)
{
	char copy[PATH_MAX];

	strcpy(copy, path);
	return faccessat(AT_FDCWD, dirname(copy), W_OK, AT_EACCESS) ? -errno : 0;
}
