// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <string.h>

#include "cmd/export.h"

#define NANOSECONDS 1000000000ULL

void export_job__init(struct export_job *job)
{
	*job = (struct export_job){ .db.path = "trace.db" };
	input__init(&job->input);
}

/* Seconds with up to nine decimals, as "perf script" prints them. An empty text is 0. */
static const char *parse_time(const char *text, uint64_t *time)
{
	uint64_t scale = NANOSECONDS;

	for (*time = 0; isdigit((unsigned char)*text); text++)
		if (__builtin_mul_overflow(*time, 10, time) ||
		    __builtin_add_overflow(*time, (*text - '0') * NANOSECONDS, time))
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

static bool parse_tids(struct export_job *job, char *list)
{
	for (char *word; (word = strsep(&list, ","));) {
		unsigned long long tid;

		if (command__number(word, 0, INT32_MAX, &tid) ||
		    vector__push(&job->tids, (int32_t)tid))
			return false;
	}
	job->filter.tids = job->tids.items;
	job->filter.tid_count = job->tids.count;
	return true;
}

static bool parse_cost(struct export_filter *filter, const char *text)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	char *unit;
	uint64_t cost = strtoull(text, &unit, 10), scale = 1;

	if (!isdigit((unsigned char)*text))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++, scale *= 1000)
		if (!strcmp(unit, units[i]))
			return !__builtin_mul_overflow(cost, scale, &filter->min_call_time);
	filter->min_call_insns = cost;
	return !*unit;
}

int export_job__option(struct export_job *job, const struct command *command, int found,
		       char **argv)
{
	const char *expected = NULL;

	switch (found) {
	case 'o':
		job->db.path = optarg;
		break;
	case 'f':
		job->db.replace = true;
		break;
	case OPTION_COLUMNS:
		job->db.branch_columns = !strcmp(optarg, "branches");
		if (!job->db.branch_columns && strcmp(optarg, "all") != 0)
			expected = "--columns takes 'all' or 'branches'";
		break;
	case OPTION_NO_SAMPLES:
	case OPTION_TOTALS_ONLY:
		job->filter.no_samples = true;
		job->filter.no_calls |= found == OPTION_TOTALS_ONLY;
		break;
	case OPTION_TIME:
		if (!parse_time_range(&job->filter, optarg))
			expected =
				"--time takes START,END in seconds, as in 12.5,13.25; either may be empty";
		break;
	case OPTION_TID:
		if (!parse_tids(job, optarg))
			expected = "--tid takes thread ids, with commas between them";
		break;
	case OPTION_UNDER:
		job->filter.under = optarg;
		break;
	case OPTION_MIN_COST:
		if (!parse_cost(&job->filter, optarg))
			expected =
				"--min-cost takes a number of instructions, or a time such as 50us";
		break;
	default:
		return input__option(&job->input, command, found, argv);
	}
	return expected ? command__misuse(command, "%s", expected) : STATUS_DONE;
}
