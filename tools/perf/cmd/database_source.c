// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/database_source.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/db_format.h"
#include "base/io.h"
#include "cmd/export_job.h"
#include "report/cache.h"

#define DEFAULT_DATABASE "trace.db"
#define DEFAULT_RECORDING "perf.data"

const struct option_spec database_source_options[] = {
	{ "--database", 'd', "FILE", "the database (trace.db)",
	  TAKE_TEXT(struct database_source, database) },
	{ "--input", 'i', "FILE",
	  "a recording instead; it is exported once, to FILE" DB_CACHE_SUFFIX
	  " (perf.data, if there is no trace.db)",
	  TAKE_TEXT(struct database_source, recording) },
	{},
};

/* @key may be NULL. */
static int database_source__export(struct database_source *source, const char *key)
{
	struct export_job job;
	int status;

	export_job__init(&job);
	job.input.path = source->recording;
	job.output.db =
		(struct db_options){ .path = source->cache, .replace = true, .compact = true };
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
	cache__make_key(key, source->recording, &status, TABLE_COUNT);
	err = cache__name(source->cache, source->recording);
	if (!err) {
		state = cache__check(source->cache, key, status.st_uid);
		source->path = source->cache;
		source->is_reused = state == CACHE_IS_CURRENT;
		if (source->is_reused)
			return STATUS_DONE;
		err = state == CACHE_NAME_IS_TAKEN ? -EEXIST : cache__check_folder(source->cache);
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
	    timespec__nanoseconds(recording.st_mtim) <= timespec__nanoseconds(database->st_mtim))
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
