// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/record_options.h"

static const struct option_spec output_options[] = {
	{ "--output", 'o', "FILE", "the recording (perf.data); an older one becomes FILE.old",
	  TAKE_TEXT(struct record_options, output) },
	{},
};

static const struct option_group groups[] = {
	{ .options = output_options },
	{ .options = recorder_options },
	{ perf_record_options, .heading = PERF_RECORD_HEADING },
	{},
};

static int record(const struct record_options *options)
{
	struct error error = {};
	int status = STATUS_DONE;
	int err = record__run(options, &status, &error);

	return err ? command__fail(&error, err) : status;
}

static int record_main(int argc, char **argv)
{
	struct record_options options;
	struct operands operands;
	int status;

	record_options__init(&options, argv);
	status = options__parse(&record_command, &options, argc, argv, &operands);
	if (!status)
		status = record_options__set_command(&options, &record_command, &operands);
	if (!status)
		status = record(&options);
	record_options__free(&options);
	return status;
}

const struct command record_command = {
	.name = "record",
	.summary = "run a program, and write its branches to a perf.data",
	.usage = "[OPTION...] [--] COMMAND [ARG...]\n"
		 "[OPTION...] -p PID",
	.description =
		"Uses the CPU's trace unit through 'perf record' where that works, and otherwise "
		"the software engine. Exits with the command's status.",
	.examples = "perf-db record -- sqlite3 :memory: 'select 1'\n"
		    "perf-db record -p 1234 --trigger 'request>5ms'\n"
		    "perf-db record --last 10000 --core app.core -- ./app\n"
		    "perf-db record -e cpu-clock -g --counters page-faults -- make",
	.groups = groups,
	.options_come_first = true,
	.operand_completion = COMPLETE_PROGRAMS,
	.main = record_main,
};
