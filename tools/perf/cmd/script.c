// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/script_request.h"

#include "text/printer.h"

static int take_fields(const struct option_value *value)
{
	struct error error = {};

	if (columns__parse(value->field, value->text, &error))
		return command__misuse(value->command, "%s", error.message);
	return STATUS_DONE;
}

static int ignore(const struct option_value *value)
{
	(void)value;
	return STATUS_DONE;
}

static const struct option_spec script_options[] = {
	{ "--script", 's', "FILE", "a path, or the name of one of our scripts or of perf's",
	  TAKE_TEXT(struct script_request, script.name), .completion = COMPLETE_SCRIPTS },
	{ "--fields", 'F', "LIST",
	  "[TYPE:]FIELD,... or, to change the usual, +FIELD,-FIELD\n"
	  "types: hw sw trace raw break synth\n"
	  "fields: comm pid tid cpu misc time period event flags trace synth addr data_src weight "
	  "ins_lat ip sym symoff dso srcline iregs uregs brstack brstacksym insn insnlen phys_addr "
	  "data_page_size code_page_size ipc",
	  TAKE_WITH(take_fields, struct script_request, columns) },
	{ "--hide-call-graph", 'G', NULL, "leave call chains out of the text",
	  TAKE_FLAG(struct script_request, columns.no_call_chains) },
	{ "--ns", 0, NULL, "show times in nanoseconds",
	  TAKE_FLAG(struct script_request, columns.nanoseconds) },
	{ "--force", 'f', NULL, "accepted, as perf takes it; changes nothing", .take = ignore },
	{},
};

static const struct option_group groups[] = {
	{ .options = script_options },
	{ input_options, .offset = offsetof(struct script_request, input) },
	{ binaries_options, .offset = offsetof(struct script_request, input) },
	{},
};

static int print_text(struct script_request *request)
{
	struct input *input = &request->input;
	int err = input__open(input) ?: input__start(input, ITRACE_CALLS);

	if (!err)
		err = printer__print(input->session, &request->columns, stdout, &input->error);
	return input__finish(input, err);
}

static int script_main(int argc, char **argv)
{
	struct script_request request = { .argv = argv };
	struct operands operands;
	int status;

	input__init(&request.input);
	status = options__parse(&script_command, &request, argc, argv, &operands);
	if (status)
		return status;
	if (operands.count && !request.script.name)
		return command__misuse(&script_command, "'%s' needs a script: name one with -s",
				       operands.words[0]);
	request.script.argc = operands.count;
	request.script.argv = operands.words;
	return request.script.name ? script_request__run(&request) : print_text(&request);
}

const struct command script_command = {
	.name = "script",
	.summary = "print a recording's events, or pass them to a Python script",
	.usage = "[OPTION...] [-s SCRIPT.py [--] [ARG...]]",
	.description =
		"Prints each event as 'perf script' does, or calls a Python script's handlers. "
		"Of a branch trace only the calls are shown, unless --itrace or the script says "
		"otherwise; a script that sets perf_db_export_mode gets every branch.",
	.examples = "perf-db script --itrace=b -F tid,flags,ip,addr,sym\n"
		    "perf-db script -s export-to-sqlite.py trace.db branches calls\n"
		    "perf-db script -s stackcollapse.py -- --include-pid",
	.groups = groups,
	.options_come_first = true,
	.main = script_main,
};
