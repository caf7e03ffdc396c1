// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/database_source.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/db_format.h"
#include "base/hash.h"
#include "base/install.h"
#include "base/io.h"
#include "base/text.h"
#include "cmd/export_job.h"
#include "report/ask/database.h"

#define DEFAULT_DATABASE "trace.db"
#define DEFAULT_RECORDING "perf.data"
#define CACHE_KEY_SIZE 64

const struct option_spec database_source_options[] = {
	{ "--database", 'd', "FILE", "the database (trace.db)",
	  TAKE_TEXT(struct database_source, database) },
	{ "--input", 'i', "FILE",
	  "a recording instead; it is exported once, to FILE" DB_CACHE_SUFFIX
	  " (perf.data, if there is no trace.db)",
	  TAKE_TEXT(struct database_source, recording) },
	{},
};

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
static void make_key(char key[CACHE_KEY_SIZE], const char *recording, const struct stat *status)
{
	snprintf(key, CACHE_KEY_SIZE, "%s/%d/%016" PRIx64, PERF_DB_VERSION, TABLE_COUNT,
		 S_ISDIR(status->st_mode) ? fingerprint_files(recording) : fingerprint(status));
}

enum cache_state { CACHE_IS_CURRENT, CACHE_MUST_BE_MADE, CACHE_NAME_IS_TAKEN };

static enum cache_state check_cache(const char *path, const char *key, uid_t recording_owner)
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

/* @key may be NULL. */
static int database_source__export(struct database_source *source, const char *key)
{
	struct export_job job;
	int status;

	export_job__init(&job);
	job.input.path = source->recording;
	job.db = (struct db_options){ .path = source->cache, .replace = true, .compact = true };
	job.cache_key = key;
	source->path = source->cache;
	status = export_job__run(&job);
	/* A question about an incomplete database is answered, with a warning of its own. */
	return status == STATUS_INCOMPLETE ? STATUS_DONE : status;
}

static int database_source__export_temporarily(struct database_source *source)
{
	struct error error = { 0 };
	int status, err;

	err = scratch_folder__make_for(&source->folder, DEFAULT_DATABASE, source->cache, &error);
	if (err)
		return command__fail(&error, err);
	source->is_temporary = true;
	status = database_source__export(source, NULL);
	if (status)
		database_source__release(source);
	return status;
}

/* Links are followed, so that the cache of /dev/stdin goes beside the real file, not in /dev. */
static int name_cache(char cache[PATH_MAX], const char *recording)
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

static int check_folder_of(const char *path)
{
	char copy[PATH_MAX];

	strcpy(copy, path);
	return faccessat(AT_FDCWD, dirname(copy), W_OK, AT_EACCESS) ? -errno : 0;
}

static int database_source__use_recording(struct database_source *source)
{
	struct error error = { 0 };
	char key[CACHE_KEY_SIZE];
	enum cache_state state;
	struct stat status;
	int err;

	if (!strcmp(source->recording, "-"))
		return database_source__export_temporarily(source);
	if (stat(source->recording, &status))
		return command__fail(&error, error__from_errno(&error, "%s", source->recording));
	if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
		return database_source__export_temporarily(source);
	make_key(key, source->recording, &status);
	err = name_cache(source->cache, source->recording);
	if (!err) {
		state = check_cache(source->cache, key, status.st_uid);
		source->path = source->cache;
		source->is_reused = state == CACHE_IS_CURRENT;
		if (source->is_reused)
			return STATUS_DONE;
		err = state == CACHE_NAME_IS_TAKEN ? -EEXIST : check_folder_of(source->cache);
	}
	if (!err)
		return database_source__export(source, key);
	warning("%s" DB_CACHE_SUFFIX ": %s; so each question will export the recording again",
		source->recording,
		err == -EEXIST ? "it exists, but is damaged or is not your cache" : strerror(-err));
	return database_source__export_temporarily(source);
}

/* After "record", a question with no -i would otherwise be answered from an earlier run. */
static void warn_if_recording_is_newer(const struct stat *database)
{
	struct stat recording;

	if (stat(DEFAULT_RECORDING, &recording) ||
	    (three_way(recording.st_mtim.tv_sec, database->st_mtim.tv_sec) ?:
		     three_way(recording.st_mtim.tv_nsec, database->st_mtim.tv_nsec)) <= 0)
		return;
	warning("reading " DEFAULT_DATABASE ", which is older than " DEFAULT_RECORDING
		"; '-i " DEFAULT_RECORDING "' reads that instead");
}

int database_source__resolve(struct database_source *source, const struct command *command)
{
	struct stat status;

	if (source->database && source->recording)
		return command__misuse(command, "give -d or -i, not both");
	if (!source->database && !source->recording) {
		if (!stat(DEFAULT_DATABASE, &status))
			warn_if_recording_is_newer(&status);
		else if (errno == ENOENT && !access(DEFAULT_RECORDING, F_OK))
			source->recording = DEFAULT_RECORDING;
	}
	if (!source->recording) {
		source->path = source->database ?: DEFAULT_DATABASE;
		return STATUS_DONE;
	}
	source->path = source->recording;
	if (db_file__kind(source->recording) != DB_FILE_OTHER)
		return STATUS_DONE;
	return database_source__use_recording(source);
}

int database_source__check_output(const struct database_source *source, const char *output)
{
	if (!source->recording || !io__is_same_file(source->recording, output))
		return STATUS_DONE;
	notice("%s: this is the input; the output needs another name", output);
	return STATUS_FAILED;
}

void database_source__release(struct database_source *source)
{
	if (source->is_temporary)
		scratch_folder__close(&source->folder, false);
	source->is_temporary = false;
}
