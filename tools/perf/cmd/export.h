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
	VECTOR(int32_t) tids;
};

enum export_option {
	OPTION_COLUMNS = OPTION_AFTER_INPUT,
	OPTION_NO_SAMPLES,
	OPTION_TOTALS_ONLY,
	OPTION_TIME,
	OPTION_TID,
	OPTION_UNDER,
	OPTION_MIN_COST,
	OPTION_AFTER_EXPORT,
};

/* clang-format off */
#define EXPORT_LONG_OPTIONS \
	{ "force", no_argument, NULL, 'f' }, \
	{ "columns", required_argument, NULL, OPTION_COLUMNS }, \
	{ "no-samples", no_argument, NULL, OPTION_NO_SAMPLES }, \
	{ "totals-only", no_argument, NULL, OPTION_TOTALS_ONLY }, \
	{ "under", required_argument, NULL, OPTION_UNDER }, \
	{ "min-cost", required_argument, NULL, OPTION_MIN_COST }
#define EXPORT_HELP \
	"  -o, --output FILE     the database (trace.db)\n" \
	"  -f, --force           replace it if it exists\n" \
	"      --columns SET     all, or branches: samples without period, weight,\n" \
	"                        transaction and data source (all)\n" \
	"      --no-samples      keep only calls and totals\n" \
	"      --totals-only     keep only totals: a few megabytes for any trace\n" \
	"      --under FUNCTION  keep only rows in and below the function\n" \
	"      --min-cost N      keep only calls of at least N instructions, or with\n" \
	"                        ns, us, ms or s after it, that took as long\n"
/* clang-format on */

void export_job__init(struct export_job *job);
/* Takes what getopt_long() returned; the input's options too. Returns a status. */
int export_job__option(struct export_job *job, const struct command *command, int found,
		       char **argv);
/* Whether the database could be made; for work that should not be done in vain. */
int export_job__try_output(struct export_job *job);
/* Opens the input, unless the caller has set its recording. Frees all, and returns the status. */
int export_job__run(struct export_job *job);
