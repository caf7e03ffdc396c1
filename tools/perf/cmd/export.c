// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/export_options.h"

static const struct option_group groups[] = {
	{ input_options, .offset = offsetof(struct export_job, input) },
	{ binaries_options, .offset = offsetof(struct export_job, input) },
	{ .options = database_options },
	{ .options = size_options },
	{ .options = range_options },
	{},
};

static int export_main(int argc, char **argv)
{
	struct operands operands;
	struct export_job job;
	int status;

	export_job__init(&job);
	status = options__parse(&export_command, &job, argc, argv, &operands);
	if (!status && operands.count)
		status = command__misuse(&export_command, "unexpected '%s': name the input with -i",
					 operands.words[0]);
	if (!status)
		return export_job__run(&job);
	vector__free(&job.tids);
	return status;
}

const struct command export_command = {
	.name = "export",
	.summary = "turn a recording into an SQLite database",
	.usage = "[-i perf.data] [-o trace.db] [OPTION...]",
	.description =
		"Decodes a recording into a database with perf's schema, the call tree and its "
		"totals. Options that leave rows out never change the totals. The input may also "
		"be a compact database, of which this makes a plain one.",
	.examples = "perf-db export --compact\n"
		    "perf-db export -i trace.db -o part.db --under parse\n"
		    "perf-db export -i core -o crash.db\n"
		    "perf-db export -f --no-samples --min-cost 10000\n"
		    "perf record -g -o - -- make | perf-db export -i -",
	.groups = groups,
	.main = export_main,
};
