// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/input.h"
#include "crash/explain.h"

#define DEFAULT_BRANCHES 20
#define MAX_BRANCHES 10000000

struct request {
	struct input input;
	uint32_t branch_count;
};

static const struct option_spec crash_options[] = {
	{ "--branches", 'n', "N", "how many branches to show; repeats count as one (20)",
	  TAKE_U32(struct request, branch_count, 1, MAX_BRANCHES) },
	{},
};

static const struct option_group groups[] = {
	{ .options = crash_options },
	{ binaries_options, .offset = offsetof(struct request, input) },
	{ input_options, .offset = offsetof(struct request, input) },
	{},
};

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
	struct request request = { .branch_count = DEFAULT_BRANCHES };
	struct input *input = &request.input;
	struct operands operands;
	int status;

	input__init(input);
	status = options__parse(&crash_command, &request, argc, argv, &operands);
	if (status)
		return status;
	if (operands.count != (input->path ? 0 : 1))
		return command__misuse(&crash_command, "name one core file");
	if (!input->path)
		input->path = operands.words[0];
	return input__finish(input, explain(input, request.branch_count));
}

const struct command crash_command = {
	.name = "crash",
	.summary = "show how a crashed program got there",
	.usage = "[OPTION...] CORE",
	.description =
		"Prints the signal, the fault address, the call stack as the trace shows it, and "
		"the last branches. CORE comes from 'perf-db record --core', or from a kernel "
		"with perf-db's patches. A recording of a program that crashed will do too.",
	.examples = "perf-db record --last 100000 --core core -- ./server\n"
		    "perf-db crash core",
	.groups = groups,
	.main = crash_main,
};
