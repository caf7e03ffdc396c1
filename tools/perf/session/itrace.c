// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/itrace.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_PERIOD_NS 100000
#define DEFAULT_CHAIN_SIZE 16
#define DEFAULT_LAST_BRANCHES 64

/* Parses what follows the letter i, and returns the rest. */
static const char *parse_period(struct itrace_options *options, const char *text)
{
	static const struct {
		const char *name;
		uint64_t nanoseconds;
	} units[] = { { "ns", 1 },	   { "us", 1000 },    { "\u00b5s", 1000 },
		      { "\u03bcs", 1000 }, { "ms", 1000000 }, { "t", 1 } };
	char *end;

	options->instructions = options->period_is_time = true;
	options->period = DEFAULT_PERIOD_NS;
	if (!isdigit((unsigned char)*text))
		return text;
	options->period = strtoull(text, &end, 10);
	options->period_is_time = false;
	end += strspn(end, " ,");
	for (size_t i = 0; i < ARRAY_SIZE(units) && !options->period_is_time; i++) {
		if (strncasecmp(end, units[i].name, strlen(units[i].name)) != 0)
			continue;
		options->period *= units[i].nanoseconds;
		options->period_is_time = true;
		end += strlen(units[i].name);
	}
	if (!options->period_is_time && *end == 'i')
		end++;
	if (!options->period) {
		options->period = 1;
		options->period_is_time = false;
	}
	return end;
}

/* Parses the number that may follow a letter, and returns the rest. */
static const char *parse_count(const char *text, uint64_t *count, uint64_t fallback)
{
	char *end;

	*count = fallback;
	if (!isdigit((unsigned char)*text))
		return text;
	*count = strtoull(text, &end, 10) ?: fallback;
	return end;
}

int itrace_options__parse(struct itrace_options *options, const char *letters, struct error *error)
{
	*options = (struct itrace_options){ 0 };
	while (*letters) {
		switch (*letters++) {
		case 'b':
			options->branches = true;
			break;
		case 'c':
			options->calls = true;
			break;
		case 'r':
			options->returns = true;
			break;
		case 'x':
			options->transactions = true;
			break;
		case 'w':
			options->ptwrites = true;
			break;
		case 'p':
			options->power = true;
			break;
		case 'e':
			options->errors = true;
			break;
		case 'i':
			letters = parse_period(options, letters);
			break;
		case 'g':
			letters = parse_count(letters, &options->chain_size, DEFAULT_CHAIN_SIZE);
			break;
		case 'l':
			letters = parse_count(letters, &options->last_branches,
					      DEFAULT_LAST_BRANCHES);
			break;
		case 's':
			letters = parse_count(letters, &options->skip, 0);
			break;
		case 'I': /* Event Trace: perf's scripts ask for it, and we make no such samples */
		case ',':
		case ' ':
			break;
		default:
			return error__set(
				error, -EINVAL,
				"--itrace has no letter '%c': choose from b c r x w p e i g l s",
				letters[-1]);
		}
	}
	if (max(options->chain_size, options->last_branches) > ITRACE_MAX_HISTORY)
		return error__set(error, -EINVAL, "--itrace: g and l take a size of at most %d",
				  ITRACE_MAX_HISTORY);
	return 0;
}
