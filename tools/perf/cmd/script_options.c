// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/script_options.h"

#include <string.h>

#include "cmd/parse.h"

#define CALL_TRACE_DSO_WIDTH 50

static int take_language(const struct option_value *value)
{
	if (!parse__is_keyword(value->text, "python") && !parse__is_keyword(value->text, "py"))
		return option__refuse(value, "python");
	return option__take_text(value);
}

static int take_inlining(const struct option_value *value)
{
	((struct chain_options *)value->field)->inlining = value->spec->tag;
	return STATUS_DONE;
}

const struct option_spec script_options[] = {
	{ "--script", 's', "FILE", "a path, or the name of one of our scripts or of perf's",
	  TAKE_TEXT(struct script_request, script.name), .completion = COMPLETE_SCRIPTS },
	{ "--list", 'l', NULL, "list those scripts",
	  TAKE_FLAG(struct script_request, lists_scripts) },
	{ "--gen-script", 'g', "python", "write perf-script.py, with a handler for each event",
	  TAKE_WITH(take_language, struct script_request, skeleton_language) },
	{ "--force", 'f', NULL, "let -g replace its file",
	  TAKE_FLAG(struct script_request, force) },
	{ "--header", 0, NULL, "first describe the machine, the command and the events",
	  TAKE_FLAG(struct script_request, shows_header), .is_later = true },
	{ "--header-only", 0, NULL, "do only that",
	  TAKE_FLAG(struct script_request, shows_only_header), .is_later = true },
	{ "--max-stack", 0, "N", "keep the innermost N frames of each call chain",
	  TAKE_U64(struct script_request, text.chains.max_stack, 1, INT32_MAX) },
	{ "--inline", 0, NULL,
	  "show inlined functions in every call chain, not only in DWARF stacks",
	  TAKE_WITH(take_inlining, struct script_request, text.chains), .tag = INLINE_ALWAYS,
	  .is_later = true },
	{ "--no-inline", 0, NULL, "show them in none",
	  TAKE_WITH(take_inlining, struct script_request, text.chains), .tag = INLINE_NEVER,
	  .is_later = true },
	{ "--no-demangle", 0, NULL, "leave C++ and Rust names as the linker has them",
	  TAKE_FLAG(struct script_request, input.options.machine.raw_names), .is_later = true },
	{},
};

static int add_fields(const struct option_value *value, struct columns *columns, const char *fields)
{
	struct error error = {};

	if (columns__parse(columns, fields, &error))
		return command__misuse(value->command, "%s", error.message);
	return STATUS_DONE;
}

static int take_fields(const struct option_value *value)
{
	return add_fields(value, value->field, value->text);
}

/* Each view stands for some fields, some letters of --itrace, and --ns. */
static int take_view(const struct option_value *value, const char *fields, const char *letters)
{
	struct script_request *request = value->field;
	struct itrace_options *itrace = &request->input.options.itrace;

	itrace_options__parse(itrace, letters, &request->input.error);
	itrace->given = true;
	request->text.columns.nanoseconds = true;
	return add_fields(value, &request->text.columns, fields);
}

static int take_call_trace(const struct option_value *value)
{
	((struct script_request *)value->field)->text.columns.dso_width = CALL_TRACE_DSO_WIDTH;
	return take_view(value, "-ip,-addr,-event,-period,+callindent", "cewp");
}

static int take_call_ret_trace(const struct option_value *value)
{
	return take_view(value, "-ip,-addr,-event,-period,+callindent,+flags", "crewp");
}

static int take_insn_trace(const struct option_value *value)
{
	if (!value->text || parse__is_keyword(value->text, "raw"))
		return take_view(value, "+insn,-event,-period", "i0nse");
	if (parse__is_keyword(value->text, "disasm"))
		return take_view(value, "+disasm,-event,-period", "i0nse");
	return option__refuse(value, "raw or disasm");
}

static int take_times(const struct option_value *value)
{
	struct columns *columns = value->field;

	if (columns->times != TIMES_ABSOLUTE && (int)columns->times != value->spec->tag)
		return command__misuse(value->command, "give --reltime or --deltatime, not both");
	columns->times = value->spec->tag;
	return STATUS_DONE;
}

const struct option_spec text_options[] = {
	{ "--fields", 'F', "LIST",
	  "[TYPE:]FIELD,... or, to change the usual, +FIELD,-FIELD\n"
	  "types: hw sw trace raw break synth\n"
	  "fields: comm pid tid cpu misc time period event flags trace synth addr data_src weight "
	  "ins_lat ip sym symoff dso srcline iregs uregs brstack brstacksym brstackinsn "
	  "brstackinsnlen callindent insn insnlen disasm phys_addr data_page_size code_page_size ipc",
	  TAKE_WITH(take_fields, struct script_request, text.columns) },
	{ "--call-trace", 0, NULL, "each call of a trace, indented by its depth",
	  .take = take_call_trace },
	{ "--call-ret-trace", 0, NULL, "the same, with the returns", .take = take_call_ret_trace },
	{ "--insn-trace", 0, "raw|disasm", "each instruction of a trace, as bytes or as assembly",
	  .take = take_insn_trace, .value_is_optional = true, .is_later = true },
	{ "--xed", 0, NULL, "show assembly in place of the bytes of insn and brstackinsn",
	  TAKE_FLAG(struct script_request, text.columns.assembly) },
	{ "--hide-call-graph", 'G', NULL, "leave call chains out",
	  TAKE_FLAG(struct script_request, text.columns.no_call_chains) },
	{ "--ns", 0, NULL, "show times in nanoseconds",
	  TAKE_FLAG(struct script_request, text.columns.nanoseconds) },
	{ "--reltime", 0, NULL, "count times from the first line",
	  TAKE_WITH(take_times, struct script_request, text.columns), .tag = TIMES_SINCE_FIRST },
	{ "--deltatime", 0, NULL, "count each time from the line before",
	  TAKE_WITH(take_times, struct script_request, text.columns), .tag = TIMES_SINCE_PREVIOUS },
	{ "--show-mmap-events", 0, NULL, "show each mapping",
	  TAKE_FLAG(struct script_request, text.sideband.mmaps), .is_later = true },
	{ "--show-task-events", 0, NULL, "show each fork, exec, new name and exit",
	  TAKE_FLAG(struct script_request, text.sideband.tasks), .is_later = true },
	{ "--show-switch-events", 0, NULL, "show each context switch",
	  TAKE_FLAG(struct script_request, text.sideband.switches), .is_later = true },
	{ "--show-lost-events", 0, NULL, "show where the kernel lost records",
	  TAKE_FLAG(struct script_request, text.sideband.losses), .is_later = true },
	{},
};

static int take_numbers(const struct option_value *value)
{
	if (number_ranges__parse(value->field, value->text))
		return option__refuse(value, "a list of numbers, such as 1,4-7");
	return STATUS_DONE;
}

static int take_names(const struct option_value *value)
{
	if (name_list__parse(value->field, value->text))
		return option__refuse(value, "a list of names, with commas between them");
	return STATUS_DONE;
}

static int add_time_range(number_ranges *times, const char *text)
{
	struct number_range range;

	if (parse__time_range(text, &range.first, &range.last))
		return -EINVAL;
	range.last = range.last ?: UINT64_MAX;
	return vector__push(times, range);
}

/* The text is one range, which may have spaces in it, or several with spaces between them. */
static int take_times_wanted(const struct option_value *value)
{
	char *copy, *rest;
	int err = add_time_range(value->field, value->text);

	copy = rest = err ? strdup(value->text) : NULL;
	for (char *word; rest && (word = strtok_r(rest, " ", &rest));) {
		err = add_time_range(value->field, word);
		if (err)
			break;
	}
	free(copy);
	return err ? option__refuse(value, "START,END in seconds") : STATUS_DONE;
}

const struct option_spec selection_options[] = {
	{ "--comms", 'c', "LIST", "of threads with these names",
	  TAKE_WITH(take_names, struct script_request, text.selection.comms) },
	{ "--pid", 0, "LIST", "of these processes",
	  TAKE_WITH(take_numbers, struct script_request, text.selection.pids) },
	{ "--tid", 0, "LIST", "of these threads",
	  TAKE_WITH(take_numbers, struct script_request, text.selection.tids) },
	{ "--cpu", 'C', "LIST", "on these CPUs, such as 0,2-3",
	  TAKE_WITH(take_numbers, struct script_request, text.selection.cpus) },
	{ "--time", 0, "START,END", "in this time, in seconds; either may be left out",
	  TAKE_WITH(take_times_wanted, struct script_request, text.selection.times) },
	{ "--dsos", 0, "LIST", "in these files",
	  TAKE_WITH(take_names, struct script_request, text.selection.dsos) },
	{ "--symbols", 'S', "LIST", "in these functions",
	  TAKE_WITH(take_names, struct script_request, text.selection.symbols), .is_later = true },
	{},
};
