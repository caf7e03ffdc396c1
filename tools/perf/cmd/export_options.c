// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <string.h>

#include "cmd/export.h"

void export_job__init(struct export_job *job)
{
	*job = (struct export_job){ .db.path = "trace.db" };
	input__init(&job->input);
}

/* Seconds with up to nine decimals, as "perf script" prints them. An empty text is 0. */
static const char *parse_time(const char *text, uint64_t *time)
{
	uint64_t scale = NSEC_PER_SEC;

	for (*time = 0; isdigit((unsigned char)*text); text++)
		if (__builtin_mul_overflow(*time, 10, time) ||
		    __builtin_add_overflow(*time, (*text - '0') * NSEC_PER_SEC, time))
			return text;
	if (*text == '.')
		for (text++; isdigit((unsigned char)*text) && (scale /= 10); text++)
			*time += (*text - '0') * scale;
	return text;
}

static bool parse_time_range(struct export_filter *filter, const char *text)
{
	text = parse_time(text, &filter->from_time);
	if (*text == ',')
		text = parse_time(text + 1, &filter->to_time);
	return !*text && (!filter->to_time || filter->from_time <= filter->to_time);
}

static int take_tids(struct export_job *job, const struct command *command, char *list)
{
	for (char *word; (word = strsep(&list, ","));) {
		unsigned long long tid;

		if (command__number(word, 0, INT32_MAX, &tid))
			return command__misuse(command, "--tid takes thread ids, not '%s'", word);
		if (vector__push(&job->tids, (int32_t)tid))
			return command__fail(&job->input.error, -ENOMEM);
	}
	job->filter.tids = job->tids.items;
	job->filter.tid_count = job->tids.count;
	return STATUS_DONE;
}

static int take_cost(struct export_filter *filter, const struct command *command)
{
	int64_t cost;
	bool is_time;

	if (command__count_or_time(optarg, &cost, &is_time))
		return command__bad_value(command, "--min-cost",
					  "a number of instructions, or a time such as 50us");
	*(is_time ? &filter->min_call_time : &filter->min_call_insns) = cost;
	return STATUS_DONE;
}

int export_job__option(struct export_job *job, const struct command *command, int found,
		       char **argv)
{
	switch (found) {
	case 'o':
		if (!strcmp(optarg, "-"))
			return command__misuse(command, "a database cannot go to standard output");
		job->db.path = optarg;
		break;
	case 'f':
		job->db.replace = true;
		break;
	case OPTION_COLUMNS:
		job->db.branch_columns = !strcmp(optarg, "branches");
		if (!job->db.branch_columns && strcmp(optarg, "all") != 0)
			return command__bad_value(command, "--columns", "all or branches");
		break;
	case OPTION_NO_SAMPLES:
	case OPTION_TOTALS_ONLY:
		job->filter.no_samples = true;
		job->filter.no_calls |= found == OPTION_TOTALS_ONLY;
		break;
	case OPTION_TIME:
		if (!parse_time_range(&job->filter, optarg))
			return command__bad_value(command, "--time",
						  "START,END in seconds, as in 12.5,13.25");
		break;
	case OPTION_TID:
		return take_tids(job, command, optarg);
	case OPTION_UNDER:
		job->filter.under = optarg;
		break;
	case OPTION_MIN_COST:
		return take_cost(&job->filter, command);
	default:
		return input__option(&job->input, command, found, argv);
	}
	return STATUS_DONE;
}
