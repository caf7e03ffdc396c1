// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/losses.h"

#include <inttypes.h>

#include "base/db_format.h"
#include "base/macros.h"

/* The counts in trace_info that make costs too low, or give them to the wrong caller. */
static const struct {
	const char *key, *description;
} losses[] = {
	{ "trace_gaps", "gaps in the branch trace" },
	{ "truncated_traces", "times that the trace buffer was full" },
	{ "lost_records", "records that the kernel lost" },
	{ "lost_samples", "samples that the kernel lost" },
	{ "throttles", "times that sampling was throttled" },
	{ "cut_stack_dumps", "stacks that were deeper than their dump" },
	{ "undecoded_trace_bytes", "bytes of trace not decoded" },
	{ "undecoded_stack_dumps", "stack dumps not decoded" },
	{ "undecoded_aux_samples", "pieces of trace inside samples not decoded" },
};

/* 0 if the release that made the database did not count it. */
static int64_t count_of(struct database *database, const char *key)
{
	int64_t count;

	database__integer(database, &count, "SELECT value FROM trace_info WHERE key = %Q", key);
	return count;
}

static void warn_of_missing_files(struct database *database)
{
	int64_t count = count_of(database, "missing_files");
	bool is_cache = !sqlite3_strglob("*" DB_CACHE_SUFFIX, database->path);

	if (count)
		warning("%s: made without %" PRId64 " of the binaries, which trace_errors lists;"
			" %s if you have them now",
			database->path, count,
			is_cache ? "delete the " DB_CACHE_SUFFIX " file" : "export again");
}

static void warn_of_gaps(struct database *database)
{
	sqlite3_str *builder = sqlite3_str_new(NULL);
	char *list;

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++) {
		long long count = count_of(database, losses[i].key);

		if (count)
			sqlite3_str_appendf(builder, "%s%s: %lld",
					    sqlite3_str_length(builder) ? "; " : "",
					    losses[i].description, count);
	}
	list = sqlite3_str_finish(builder);
	if (list)
		warning("%s: the recording has gaps or undecoded parts, so costs may be too low (%s);"
			" see %s",
			database->path, list,
			database__has_rows(database, "trace_errors") ? "trace_errors" :
								       "trace_info");
	sqlite3_free(list);
}

static void warn_if_undecided(struct database *database)
{
	int64_t tenths; /* of a percent, rounded up */

	if (!database__integer(
		    database, &tenths,
		    "SELECT coalesce(max((1000 * value + total_insns - 1) / total_insns), 0) "
		    "FROM trace_info, call_path_totals t "
		    "WHERE key = 'undecided_insns' AND t.id = 1") &&
	    tenths > 0)
		warning("%s: up to %.1f%% of the instructions ran under calls that the trace does not decide; "
			"trace_errors lists them",
			database->path, (double)tenths / 10);
}

static void warn_if_damaged(struct database *database)
{
	int64_t is_damaged;

	if (!database__integer(database, &is_damaged,
			       "SELECT value + 0 = 0 FROM trace_info WHERE key = 'complete'") &&
	    is_damaged)
		warning("%s: its recording was cut short or damaged; this is what could be read",
			database->path);
}

void database__warn_of_losses(struct database *database)
{
	if (!database__has_rows(database, "trace_info"))
		return;
	warn_of_missing_files(database);
	warn_of_gaps(database);
	warn_if_undecided(database);
	warn_if_damaged(database);
}
