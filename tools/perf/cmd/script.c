// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/script.h"

#include "text/printer.h"

enum { OPTION_NANOSECONDS = OPTION_AFTER_INPUT };

static int take_option(struct script_request *request, int found, char **argv)
{
	struct error error = { 0 };

	switch (found) {
	case 's':
		request->script.name = optarg;
		return STATUS_DONE;
	case 'F':
		if (columns__parse(&request->columns, optarg, &error))
			return command__misuse(&script_command, "%s", error.message);
		return STATUS_DONE;
	case 'G':
		request->columns.no_call_chains = true;
		return STATUS_DONE;
	case OPTION_NANOSECONDS:
		request->columns.nanoseconds = true;
		return STATUS_DONE;
	case 'f':
		return STATUS_DONE;
	case 'h':
		request->help = true;
		return STATUS_DONE;
	default:
		return input__option(&request->input, &script_command, found, argv);
	}
}

static int parse(struct script_request *request, int argc, char **argv)
{
	static const struct option options[] = {
		INPUT_LONG_OPTIONS,
		{ "script", required_argument, NULL, 's' },
		{ "fields", required_argument, NULL, 'F' },
		{ "hide-call-graph", no_argument, NULL, 'G' },
		{ "ns", no_argument, NULL, OPTION_NANOSECONDS },
		{ "force", no_argument, NULL, 'f' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int found;

	while ((found = getopt_long(argc, argv, "+:s:F:Gfh" INPUT_SHORT_OPTIONS, options, NULL)) !=
	       -1) {
		int status = take_option(request, found, argv);

		if (status)
			return status;
	}
	if (optind < argc && !request->script.name)
		return command__misuse(&script_command, "'%s' needs a script: name one with -s",
				       argv[optind]);
	request->script.argc = argc - optind;
	request->script.argv = argv + optind;
	return STATUS_DONE;
}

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
	int status;

	input__init(&request.input);
	status = parse(&request, argc, argv);
	if (status)
		return status;
	if (request.help)
		return command__help(&script_command);
	return request.script.name ? script_request__run(&request) : print_text(&request);
}

const struct command script_command = {
	.name = "script",
	.summary = "print a recording's events, or pass them to a Python script",
	.help = "usage: perf-db script [OPTION...] [-s SCRIPT.py [--] [ARG...]]\n\n"
		"Prints each event as 'perf script' does, or calls a Python script's handlers.\n"
		"Of a branch trace only the calls are shown, unless --itrace or the script says\n"
		"otherwise; a script that sets perf_db_export_mode gets every branch.\n\n"
		"Options:\n"
		"  -s, --script FILE     a path, or the name of one of our scripts or of perf's\n"
		"  -F, --fields LIST     [TYPE:]FIELD,... or, to change the usual, +FIELD,-FIELD\n"
		"                        types: hw sw trace raw break synth\n"
		"                        fields: comm pid tid cpu misc time period event flags\n"
		"                        trace synth addr data_src weight ins_lat ip sym symoff\n"
		"                        dso srcline iregs uregs brstack brstacksym insn insnlen\n"
		"                        phys_addr data_page_size code_page_size ipc\n"
		"  -G, --hide-call-graph leave call chains out of the text\n"
		"      --ns              show times in nanoseconds\n"
		"  -f, --force           accepted, as perf takes it; changes nothing\n" INPUT_HELP
		"\nExamples:\n"
		"  perf-db script --itrace=b -F tid,flags,ip,addr,sym\n"
		"  perf-db script -s export-to-sqlite.py trace.db branches calls\n"
		"  perf-db script -s stackcollapse.py -- --include-pid\n",
	.main = script_main,
};
