// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/view_request.h"

static const struct option_spec view_options[] = {
	{ "--port", 0, "N", "listen on this port of 127.0.0.1 (any that is free)",
	  TAKE_U32(struct view_request, port, 0, 65535) },
	{ "--no-browser", 0, NULL, "only print the address",
	  TAKE_FLAG(struct view_request, no_browser) },
	{ "--time-limit", 0, "SECONDS", "stop a question that takes longer (600)",
	  TAKE_U32(struct view_request, time_limit, 1, 86400) },
	{},
};

static const struct option_group groups[] = {
	{ database_source_options, .offset = offsetof(struct view_request, source) },
	{ .options = view_options },
	{},
};

static int view_main(int argc, char **argv)
{
	struct view_request request = { argv, .time_limit = 600 };
	struct operands operands;
	int status = options__parse(&view_command, &request, argc, argv, &operands);

	if (!status && operands.count)
		status = command__misuse(&view_command,
					 "name a database with -d, or a recording with -i: '%s'",
					 operands.words[0]);
	return status ?: view_request__run(&request);
}

const struct command view_command = {
	.name = "view",
	.summary = "browse a trace: timeline, flame graph, functions, source and SQL",
	.usage = "[-d trace.db | -i RECORDING] [--port N]",
	.description =
		"Serves a page on 127.0.0.1, prints its address, and opens the browser if there is "
		"one. The address holds a random token: whoever has it can read the trace and its "
		"source files. Ctrl-C stops the server.",
	.examples = "perf-db view\n"
		    "perf-db view -i perf.data\n"
		    "ssh -t -L 8642:127.0.0.1:8642 HOST perf-db view --no-browser --port 8642",
	.groups = groups,
	.main = view_main,
};
