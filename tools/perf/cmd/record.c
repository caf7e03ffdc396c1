// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/record_options.h"

static int take_output(void *options, int found, const char *value)
{
	if (found == 'o')
		((struct record_options *)options)->output = value;
	return STATUS_DONE;
}

static int record_main(int argc, char **argv)
{
	static const struct option long_options[] = { { "output", required_argument, NULL, 'o' },
						      { 0 } };
	struct record_options options;
	struct own_options own = { "o:", long_options, take_output, &options };
	struct error error = { 0 };
	int status = record_options__parse(&options, &record_command, &own, argc, argv);

	if (status == STATUS_DONE) {
		int err = record__run(&options, &status, &error);

		if (err)
			status = command__fail(&error, err);
	}
	record_options__free(&options);
	return status == STATUS_HELPED ? STATUS_DONE : status;
}

const struct command record_command = {
	.name = "record",
	.summary = "run a program, and write its branches to a perf.data",
	.help = "usage: perf-db record [OPTION...] [--] COMMAND [ARG...]\n"
		"\n"
		"Uses the CPU's trace unit through 'perf record' where that works, and otherwise\n"
		"the software engine. Exits with the command's status.\n"
		"\n"
		"Options:\n"
		"  -o, --output FILE     the recording (perf.data); an older one becomes FILE.old\n" RECORD_HELP
		"\n"
		"Examples:\n"
		"  perf-db record -- sqlite3 :memory: 'select 1'\n"
		"  perf-db record --last 10000 --core app.core -- ./app\n"
		"  perf-db record -e cpu-clock -g --counters page-faults -- make\n",
	.main = record_main,
};
