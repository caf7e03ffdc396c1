// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/export_options.h"

#include <string.h>

#include "cmd/parse.h"

int export_job__take_output(const struct option_value *value)
{
	if (!strcmp(value->text, "-"))
		return command__misuse(value->command, "a database cannot go to standard output");
	return option__take_text(value);
}

static int take_columns(const struct option_value *value)
{
	bool *branch_columns = value->field;

	*branch_columns = parse__is_keyword(value->text, "branches");
	if (!*branch_columns && !parse__is_keyword(value->text, "all"))
		return option__refuse(value, "all or branches");
	return STATUS_DONE;
}

static int take_totals_only(const struct option_value *value)
{
	struct export_filter *filter = value->field;

	filter->no_samples = filter->no_calls = true;
	return STATUS_DONE;
}

static int take_cost(const struct option_value *value)
{
	struct export_filter *filter = value->field;
	int64_t cost;
	bool is_time;

	if (parse__count_or_time(value->text, &cost, &is_time))
		return option__refuse(value, "a number of instructions, or a time such as 50us");
	if (is_time)
		filter->min_call_time = cost;
	else
		filter->min_call_insns = cost;
	return STATUS_DONE;
}

static int take_time(const struct option_value *value)
{
	struct export_filter *filter = value->field;

	if (parse__time_range(value->text, &filter->from_time, &filter->to_time))
		return option__refuse(value, "START,END in seconds, as in 12.5,13.25");
	return STATUS_DONE;
}

static int take_tids(const struct option_value *value)
{
	struct export_job *job = value->field;
	char *list = value->text;

	for (char *word; (word = strsep(&list, ","));) {
		uint64_t tid;

		if (parse__number(word, 0, INT32_MAX, &tid))
			return command__misuse(value->command, "--tid takes thread ids, not '%s'",
					       word);
		if (vector__push(&job->tids, (int32_t)tid))
			return command__fail(&job->input.error, -ENOMEM);
	}
	job->filter.tids = job->tids.items;
	job->filter.tid_count = job->tids.count;
	return STATUS_DONE;
}

static const char *const column_sets[] = { "all", "branches", NULL };

const struct option_spec database_options[] = {
	{ "--output", 'o', "FILE", "the database (trace.db)",
	  TAKE_WITH(export_job__take_output, struct export_job, output.db.path) },
	{ "--force", 'f', NULL, "replace it if it exists",
	  TAKE_FLAG(struct export_job, output.db.replace) },
	{},
};

const struct option_spec size_options[] = {
	{ "--compact", 0, NULL,
	  "compress samples and calls, to about a hundredth of their size or less; other tools need perf-db's SQLite extension to read those two",
	  TAKE_FLAG(struct export_job, output.db.compact), .is_later = true },
	{ "--columns", 0, "SET",
	  "all, or branches: samples without period, weight, transaction and data source (all)",
	  TAKE_WITH(take_columns, struct export_job, output.db.branch_columns),
	  .choices = column_sets },
	{ "--no-samples", 0, NULL, "keep only calls and totals",
	  TAKE_FLAG(struct export_job, filter.no_samples) },
	{ "--totals-only", 0, NULL, "keep no samples and no single calls, only their totals",
	  TAKE_WITH(take_totals_only, struct export_job, filter) },
	{ "--under", 0, "FUNCTION", "keep only rows in and below the function",
	  TAKE_TEXT(struct export_job, filter.under) },
	{ "--min-cost", 0, "N",
	  "keep only calls of at least N instructions, or with ns, us, ms or s after it, that took as long",
	  TAKE_WITH(take_cost, struct export_job, filter) },
	{},
};

const struct option_spec range_options[] = {
	{ "--time", 0, "A,B", "keep only rows between these times, in seconds",
	  TAKE_WITH(take_time, struct export_job, filter) },
	{ "--tid", 0, "LIST", "keep only rows of these threads", .take = take_tids },
	{},
};
