// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/input.h"
#include "crash/explain.h"

#define DEFAULT_BRANCHES 20
#define MAX_BRANCHES 10000000

static int explain(struct input *input, size_t branch_count)
{
	int err = input__open(input) ?: crash__require(input->recording, &input->error);

	if (err)
		return err;
	input->options.calls = true;
	err = input__start(input, "b");
	if (err)
		return err;
	return crash__explain(input->session, branch_count, stdout, &input->error);
}

static int crash_main(int argc, char **argv)
{
	static const struct option options[] = {
		INPUT_LONG_OPTIONS,
		{ "branches", required_argument, NULL, 'n' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	uint32_t branch_count = DEFAULT_BRANCHES;
	struct input input;
	int found, status = STATUS_DONE;

	input__init(&input);
	while (!status && (found = getopt_long(argc, argv, ":" INPUT_SHORT_OPTIONS "n:h", options,
					       NULL)) != -1) {
		if (found == 'h')
			return command__help(&crash_command);
		if (found == 'n')
			status = command__positive(&crash_command, "--branches", MAX_BRANCHES,
						   &branch_count);
		else
			status = input__option(&input, &crash_command, found, argv);
	}
	if (status)
		return status;
	if (!input.path && optind < argc)
		input.path = argv[optind++];
	if (!input.path || optind < argc)
		return command__misuse(&crash_command, "name one core file");
	return input__finish(&input, explain(&input, branch_count));
}

const struct command crash_command = {
	.name = "crash",
	.summary = "show how a crashed program got there",
	.help = "usage: perf-db crash [OPTION...] CORE\n\n"
		"Prints the signal, the fault address, the call stack as the trace shows it, and\n"
		"the last branches. CORE comes from 'perf-db record --core', or from a kernel\n"
		"with perf-db's patches. A recording of a program that crashed will do too.\n\n"
		"Options:\n"
		"  -n, --branches N      how many branches to show (20)\n" BINARIES_HELP "\n"
		"Examples:\n"
		"  perf-db record --last 100000 --core core -- ./server\n"
		"  perf-db crash core\n",
	.main = crash_main,
};
