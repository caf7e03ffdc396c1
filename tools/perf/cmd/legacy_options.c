// SPDX-License-Identifier: GPL-2.0-or-later
/* For commands that still call getopt_long() themselves. */
#include <stdio.h>
#include <string.h>

#include "cmd/export_options.h"
#include "cmd/parse.h"

int command__help(const struct command *command)
{
	fputs(command->help, stdout);
	return STATUS_DONE;
}

int command__number(const char *text, unsigned long long least, unsigned long long most,
		    unsigned long long *number)
{
	uint64_t parsed;
	int err = parse__number(text, least, most, &parsed);

	*number = parsed;
	return err;
}

int command__positive(const struct command *command, const char *option, uint32_t most,
		      uint32_t *value)
{
	struct option_spec spec = { .name = option, .least = 1, .most = most };

	return option__take_u32(&(struct option_value){ command, &spec, optarg, value });
}

static int take(const struct option_spec *specs, const char *name, void *base,
		const struct command *command, int found)
{
	for (; specs->name; specs++)
		if (name ? !strcmp(name, specs->name) : found == specs->letter)
			return specs->take(&(struct option_value){ command, specs, optarg,
								   (char *)base + specs->offset });
	return -1;
}

static const char *long_name(int found)
{
	static const char *const names[] = { "--itrace",      "--no-itrace", "--symfs",
					     "--kallsyms",    "--columns",   "--no-samples",
					     "--totals-only", "--time",	     "--tid",
					     "--under",	      "--min-cost" };

	return found >= OPTION_ITRACE ? names[found - OPTION_ITRACE] : NULL;
}

int input__option(struct input *input, const struct command *command, int found, char **argv)
{
	int status = take(input_options, long_name(found), input, command, found);

	if (status < 0)
		status = take(binaries_options, long_name(found), input, command, found);
	return status < 0 ? options__reject(command, found, argv[optind - 1]) : status;
}

int export_job__option(struct export_job *job, const struct command *command, int found,
		       char **argv)
{
	int status = take(database_options, long_name(found), job, command, found);

	if (status < 0)
		status = take(size_options, long_name(found), job, command, found);
	if (status < 0)
		status = take(range_options, long_name(found), job, command, found);
	return status < 0 ? input__option(&job->input, command, found, argv) : status;
}
