// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/script_options.h"
#include "text/header_lines.h"

static const struct option_group groups[] = {
	{ .options = script_options },
	{ .options = text_options, .heading = "For the text:" },
	{ .options = selection_options, .heading = "To choose samples, for the text or a script:" },
	{ input_options, .offset = offsetof(struct script_request, input),
	  .heading = "For the input:" },
	{ binaries_options, .offset = offsetof(struct script_request, input) },
	{},
};

static int print_text(struct script_request *request)
{
	struct input *input = &request->input;
	int err = input__open(input);

	if (!err && (request->shows_header || request->shows_only_header))
		header_lines__print(recording__info(input->recording), stdout);
	if (err || request->shows_only_header)
		return input__finish(input, err);
	input->options.call_depths = columns__were_asked_for(&request->text.columns,
							     SHOW_CALLINDENT);
	err = input__start(input, ITRACE_CALLS);
	if (!err)
		err = printer__print(input->session, &request->text, stdout, &input->error);
	return input__finish(input, err);
}

static int parse_and_run(struct script_request *request, int argc, char **argv)
{
	struct operands operands;
	int status = options__parse(&script_command, request, argc, argv, &operands);
	bool needs_python = request->script.name || request->lists_scripts ||
			    request->skeleton_language;

	if (status)
		return status;
	if (operands.count && !request->script.name)
		return command__misuse(&script_command, "'%s' needs a script: name one with -s",
				       operands.words[0]);
	request->script.argc = operands.count;
	request->script.argv = operands.words;
	if (needs_python && !request->shows_only_header)
		return script_request__run(request);
	return print_text(request);
}

static int script_main(int argc, char **argv)
{
	struct script_request request = { .argv = argv, .text.chains.max_stack = UINT64_MAX };
	int status;

	input__init(&request.input);
	status = parse_and_run(&request, argc, argv);
	selection__warn_if_empty(&request.text.selection);
	selection__free(&request.text.selection);
	return status;
}

const struct command script_command = {
	.name = "script",
	.summary = "print a recording's events, or pass them to a Python script",
	.usage = "[OPTION...] [-s SCRIPT.py [--] [ARG...]]",
	.description =
		"Prints each event as 'perf script' does, or calls a Python script's handlers. "
		"Of a branch trace only the calls are shown, unless --itrace or the script says "
		"otherwise; a script that sets perf_db_export_mode gets every branch.",
	.examples = "perf-db script --call-trace\n"
		    "perf-db script --insn-trace=disasm --symbols main\n"
		    "perf-db script --itrace=b -F tid,flags,ip,addr,sym\n"
		    "perf-db script -s export-to-sqlite.py trace.db branches calls\n"
		    "perf-db script -s stackcollapse.py -- --include-pid",
	.groups = groups,
	.options_come_first = true,
	.main = script_main,
};
