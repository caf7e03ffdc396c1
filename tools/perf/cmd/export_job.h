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
};

void export_job__init(struct export_job *job);
/* Checks that the database can be made, before work that would otherwise be wasted. */
int export_job__try_output(struct export_job *job);
/* Opens the input, unless the caller has set its recording. Frees all, and returns the status. */
int export_job__run(struct export_job *job);
