/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An export, for the commands that end in one. */
#pragma once

#include "base/vector.h"
#include "cmd/input.h"
#include "db/writer.h"
#include "export/export.h"

struct export_job {
	struct input input;
	struct db_options db;
	struct export_filter filter;
	VECTOR(int32_t) tids; /* holds the filter's */
	bool may_fall_back; /* to a compact database, if a plain one does not fit on the disk */
	const char *cache_key; /* a value for trace_info's CACHE_KEY_NAME, or NULL */
};

void export_job__init(struct export_job *job);
/* Checks that the database can be made, before work that would otherwise be wasted. */
int export_job__try_output(struct export_job *job);
/*
 * Opens the input, a recording or a compact database, unless the caller has set its
 * recording. Frees all, and returns the exit status.
 */
int export_job__run(struct export_job *job);
