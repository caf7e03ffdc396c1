/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which database a question is about: -d DATABASE, or -i RECORDING. A recording is
 * exported to its cache (report/cache.h) unless that is current.
 */
#pragma once

#include <limits.h>

#include "base/scratch_folder.h"
#include "cmd/commands.h"

/* Start with all zeros. */
struct database_source {
	const char *database, *recording; /* as the user gave them, or NULL */
	const char *path; /* the database to open, from database_source__resolve() on */
	char cache[PATH_MAX];
	bool is_reused; /* the cache was made by an earlier question */
	bool is_temporary; /* the cache is in @folder, until database_source__release() */
	struct scratch_folder folder;
};

/* -d and -i. They fill a struct database_source. */
extern const struct option_spec database_source_options[];

/* Sets the path, after an export if that is needed. Returns an exit status. */
int database_source__resolve(struct database_source *source, const struct command *command);
/* Refuses to let @output replace the recording. Returns an exit status. */
int database_source__check_output(const struct database_source *source, const char *output);
/* Removes a temporary database. A connection that is open goes on working. */
void database_source__release(struct database_source *source);
