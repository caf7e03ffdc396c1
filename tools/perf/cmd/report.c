// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/database_source.h"
#include "cmd/format_options.h"
#include "cmd/parse.h"
#include "cmd/scope_options.h"
#include "report/ask/losses.h"
#include "report/reports.h"
#include "report/sink.h"

#define MAX_DEPTH 1000000
/* Inverting takes time for each frame of each stack, so it stops at the depth that is shown. */
#define USUAL_INVERTED_DEPTH 1024

struct report_kind {
	int (*print)(struct report *report);
	bool is_file; /* its output is for another program, and not for a terminal */
};

struct request {
	struct report_options options;
	struct database_source source, other; /* the second is what diff compares with */
	struct format_choice format;
	const struct report_kind *kind;
	bool shows_frames; /* the report takes --inline */
	bool names_functions; /* it lists costs under their names */
	const char *output; /* NULL for standard output */
};

#define TEXT_REPORT(print) (&(const struct report_kind){ print, false })
#define FILE_REPORT(print) (&(const struct report_kind){ print, true })

static const struct command_action reports[] = {
	{ "top", NULL, "the costliest functions (the default)", TEXT_REPORT(report__top) },
	{ "tree", "[FUNCTION]", "the call tree, whole or under a function",
	  TEXT_REPORT(report__tree) },
	{ "callers", "FUNCTION", "who calls it, how often and at what cost",
	  TEXT_REPORT(report__callers) },
	{ "callees", "FUNCTION", "what it calls", TEXT_REPORT(report__callees) },
	{ "calls", "FUNCTION", "its costliest calls, and how their costs are spread",
	  TEXT_REPORT(report__calls) },
	{ "lines", "[FUNCTION]", "the costliest source lines", TEXT_REPORT(report__lines) },
	{ "annotate", "FUNCTION", "its source, with the counts of each line and branch",
	  TEXT_REPORT(report__annotate) },
	{ "loops", NULL, "the hottest loops, with their source lines", TEXT_REPORT(report__loops) },
	{ "aborts", NULL, "which functions abort transactions, and why",
	  TEXT_REPORT(report__aborts) },
	{ "syscalls", "[FUNCTION]", "system calls by name and caller, futex waits, and the slowest",
	  TEXT_REPORT(report__syscalls) },
	{ "stacks", NULL, "each thread's stack at the end or at --time, and what blocks it",
	  TEXT_REPORT(report__stacks) },
	{ "markers", NULL, "each marker, with its counters", TEXT_REPORT(report__markers) },
	{ "diff", "[OTHER.db] [FUNCTION]",
	  "what changed in OTHER.db, and where the runs part; with --call, how that call differs from the median",
	  TEXT_REPORT(report__diff) },
	{ "flamegraph", "[FUNCTION]", "one SVG with zoom and search, or folded stacks",
	  FILE_REPORT(report__flamegraph) },
	{ "timeline", NULL, "calls, threads and markers, as JSON for Perfetto",
	  FILE_REPORT(report__timeline) },
	{ "coverage", NULL, "the lines, functions and branches that ran, in lcov's format",
	  FILE_REPORT(report__coverage) },
	{ "pprof", "[FUNCTION]", "a profile for 'go tool pprof'", FILE_REPORT(report__pprof) },
	{ "callgrind", NULL, "a profile for KCachegrind and callgrind_annotate",
	  FILE_REPORT(report__callgrind) },
	{},
};

/* Stores the choice itself, and not its index. */
static int take_keyword(const struct option_value *value)
{
	struct option_value by_index = *value;
	unsigned int index;
	int status;

	by_index.field = &index;
	status = option__take_choice(&by_index);
	if (!status)
		*(const char **)value->field = value->spec->choices[index];
	return status;
}

static int take_metric(const struct option_value *value)
{
	if (!parse__is_keyword(value->text, "instructions"))
		return take_keyword(value);
	*(const char **)value->field = "insns";
	return STATUS_DONE;
}

static int take_percent(const struct option_value *value)
{
	double *percent = value->field;

	if (parse__percent(value->text, percent) || *percent > 100)
		return option__refuse(value, "0 to 100");
	return STATUS_DONE;
}

static int take_growth(const struct option_value *value)
{
	return parse__percent(value->text, value->field) ?
		       option__refuse(value, "a percentage, such as 2%") :
		       STATUS_DONE;
}

static int take_duration(const struct option_value *value)
{
	struct report_options *options = value->field;

	if (parse__count_or_time(value->text, &options->min_duration, &options->duration_is_time))
		return option__refuse(value, "a time such as 50us, or a number of branches");
	return STATUS_DONE;
}

static const char *const metrics[] = { "insns",	  "branches", "time", "period",
				       "running", "blocked",  NULL };
static const char *const syscall_lists[] = { "names", "futexes", "slowest", NULL };
static const char *const sort_keys[] = { "self", "total", "calls", NULL };

/* The reports that print rows; that show the costs of frames; and that show the call tree. */
#define TABLES "top, callers, callees, calls, lines, loops, aborts, markers, syscalls, diff"
#define OF_FRAMES "top, tree, callers, callees, diff, flamegraph, pprof, callgrind"
#define TREES "tree, flamegraph, pprof"

static const struct option_spec report_options[] = {
	{ "--output", 'o', "FILE", "where to write (standard output)",
	  TAKE_TEXT(struct request, output) },
	{ "--sql", 0, NULL, "print the query instead of its answer",
	  TAKE_FLAG(struct request, options.sql) },
	{ "--by", 0, "COST",
	  "insns, branches, period, time, or the part of time that is running or blocked",
	  TAKE_WITH(take_metric, struct request, options.metric), .choices = metrics,
	  .only = OF_FRAMES ", calls" },
	{ "--sort", 's', "KEY", "self (the default) or total; for top also calls",
	  TAKE_WITH(take_keyword, struct request, options.sort), .choices = sort_keys,
	  .only = "top, diff" },
	{ "--limit", 'n', "ROWS", "at most so many rows; 0 for all",
	  TAKE_WITH(option__take_u64, struct request, options.rows), .most = INT64_MAX,
	  .only = TABLES },
	{ "--dso", 0, "NAME", "only this program or library",
	  TAKE_TEXT(struct request, options.dso), .only = "top, lines, loops, coverage" },
	{ "--percent-limit", 0, "P", "leave out smaller calls",
	  TAKE_WITH(take_percent, struct request, options.percent_limit), .only = TREES },
	{ "--depth", 0, "N", "leave out deeper calls",
	  TAKE_WITH(option__take_u64, struct request, options.depth), .least = 1, .most = MAX_DEPTH,
	  .only = TREES ", stacks" },
	{ "--folded", 0, NULL, "write folded stacks", TAKE_FLAG(struct request, options.folded),
	  .only = "flamegraph" },
	{ "--min-duration", 0, "T",
	  "leave out calls shorter than T, such as 50us; a number of branches where there is no time",
	  TAKE_WITH(take_duration, struct request, options), .only = "timeline" },
	{},
};

static const struct option_spec later_options[] = {
	{ "--inverted", 0, NULL,
	  "start from the functions that have the cost, and go to their callers",
	  TAKE_FLAG(struct report_options, inverted), .only = "tree, flamegraph" },
	{ "--asm", 0, NULL, "show instructions, even where there is source",
	  TAKE_FLAG(struct report_options, disassemble), .only = "annotate" },
	{ "--list", 0, "ROWS", "only one list: names, futexes or slowest",
	  TAKE_WITH(option__take_choice, struct report_options, syscall_list),
	  .choices = syscall_lists, .only = "syscalls" },
	{ "--diff", 0, "OTHER.db", "draw OTHER.db, coloured by what changed",
	  TAKE_TEXT(struct report_options, other), .only = "flamegraph" },
	{ "--fail-above", 0, "P",
	  "exit with 4 if the whole cost, or FUNCTION's, grew by more than P percent",
	  TAKE_WITH(take_growth, struct report_options, fail_above), .only = "diff" },
	{ "--totals", 0, NULL, "in JSON, put the rows in an object with the totals",
	  TAKE_FLAG(struct report_options, with_totals), .only = "diff" },
	{},
};

static const struct option_group groups[] = {
	{ database_source_options, .offset = offsetof(struct request, source) },
	{ .options = report_options },
	{ format_options, offsetof(struct request, format),
	  .only = TABLES ", tree, annotate, stacks" },
	{ later_options, offsetof(struct request, options), .is_later = true },
	{ part_options, offsetof(struct request, options.scope),
	  OF_FRAMES ", calls, lines, annotate, loops, aborts, markers, syscalls, stacks, timeline",
	  .is_later = true, .heading = "These choose a part of the trace, and combine:" },
	{ frame_options, offsetof(struct request, options.scope), OF_FRAMES, .is_later = true,
	  .heading = "These choose the frames, in reports on functions or on the call tree:" },
	{},
};

static int request__print(struct request *request, struct report *report)
{
	struct report_options *options = &request->options;
	int err = 0;

	database__warn_of_losses(report->question.database);
	if (request->shows_frames)
		err = report__reveal_subject(report->question.database, options->subject,
					     INLINED_EVERYWHERE, &options->scope);
	if (!err && options->sql)
		scope_options__print_comments(report->out, &options->scope);
	if (!err)
		err = request->kind->print(report);
	if (!err && request->names_functions && !options->sql && options->format == LISTING_TABLE)
		err = subject__note_folding(&report->question, NULL);
	return err;
}

static int request__answer(struct request *request)
{
	struct error error = {};
	struct database database;
	struct report report = {};
	struct sink sink;
	int err = database__open(&database, request->options.database, &error) ?:
			  sink__open(&sink, request->output, database.path, &error);

	/* Early, in case a signal ends us; but "diff --call" opens it a second time. */
	if (!request->options.scope.call)
		database_source__release(&request->source);
	if (!err) {
		report__init(&report, &request->options, &database, sink.file);
		err = sink__close(&sink, request__print(request, &report), &error);
	}
	database__close(&database);
	if (err)
		return command__fail(&error, err);
	return report.grew_too_much ? STATUS_GREW : STATUS_DONE;
}

/* Takes diff's operands. Returns what is wrong with the request, or NULL. */
static const char *complete_diff(struct report_options *options, const struct operands *operands)
{
	struct scope besides_call = options->scope;

	besides_call.call = 0;
	options->other = operands->words[0];
	options->subject = operands->count > 1 ? operands->words[1] : NULL;
	if (!options->other == !options->scope.call)
		return "'diff' needs another database or --call, and not both";
	if (options->scope.call && scope__picks_rows(&besides_call))
		return "'diff --call' compares whole calls, and takes no other part of the trace";
	if (options->sort && !strcmp(options->sort, "calls"))
		return "'diff' sorts by self or total";
	if (options->with_totals && options->format != LISTING_JSON)
		return "--totals goes with --format json";
	if (options->sql && options->fail_above != REPORT_DEFAULT)
		return "--sql compares nothing, so it does not go with --fail-above";
	if (options->sql && !scope__is_whole(&options->scope))
		return "'diff' has no SQL for a part of the trace, or for a choice of frames";
	return NULL;
}

static void choose_time_part(struct report_options *options)
{
	if (options->metric && !strcmp(options->metric, "running"))
		options->scope.time_part = TIME_RUNNING;
	else if (options->metric && !strcmp(options->metric, "blocked"))
		options->scope.time_part = TIME_BLOCKED;
	if (options->scope.time_part)
		options->metric = "time";
}

/* Fills in what follows from the options and operands together. Returns an exit status. */
static int request__complete(struct request *request, const struct operands *operands)
{
	struct report_options *options = &request->options;
	const char *fault = NULL;

	request->kind = operands->action->data;
	request->shows_frames = command_action__is_among(operands->action, OF_FRAMES);
	request->names_functions = command_action__is_among(operands->action,
							    OF_FRAMES ", lines, loops, coverage");
	options->subject = operands->words[0];
	choose_time_part(options);
	if (options->inverted && (options->subject || options->depth == REPORT_DEFAULT))
		options->scope.inverted_depth = max(options->depth, USUAL_INVERTED_DEPTH) + 1;
	else if (options->inverted)
		options->scope.inverted_depth = options->depth + 1;

	if (format_choice__resolve(&request->format, &report_command, &options->format))
		return STATUS_USAGE;
	if (request->kind->print == report__diff)
		fault = complete_diff(options, operands);
	else if (options->other && (options->sql || options->scope.call))
		fault = "--diff does not go with --sql or --call";
	if (options->scope.language && options->scope.inlines)
		fault = "--language does not go with --inline";
	if (fault)
		return command__misuse(&report_command, "%s", fault);
	if (request->kind->is_file && !options->folded && !options->sql && !request->output &&
	    isatty(STDOUT_FILENO))
		return command__misuse(&report_command, "'%s' needs -o FILE",
				       operands->action->name);
	return STATUS_DONE;
}

static int request__find_databases(struct request *request)
{
	struct report_options *options = &request->options;
	int status = database_source__resolve(&request->source, &report_command);

	options->database = request->source.path;
	if (!status && request->output)
		status = database_source__check_output(&request->source, request->output);
	if (status || !options->other)
		return status;
	request->other.recording = options->other;
	status = database_source__resolve(&request->other, &report_command);
	options->other = request->other.path;
	return status;
}

static int report_main(int argc, char **argv)
{
	struct request request = { .options = { .rows = REPORT_DEFAULT,
						.syscall_list = SYSCALL_LISTS,
						.depth = REPORT_DEFAULT,
						.percent_limit = REPORT_DEFAULT,
						.fail_above = REPORT_DEFAULT,
						.min_duration = REPORT_DEFAULT } };
	struct operands operands;
	int status = options__parse(&report_command, &request, argc, argv, &operands);

	if (!status)
		status = request__complete(&request, &operands);
	if (!status)
		status = request__find_databases(&request) ?: request__answer(&request);
	database_source__release(&request.source);
	database_source__release(&request.other);
	scope__free(&request.options.scope);
	return status;
}

const struct command report_command = {
	.name = "report",
	.summary = "answer the usual questions, and draw flame graphs and timelines",
	.usage = "[-d trace.db | -i RECORDING] [OPTION...] REPORT",
	.description =
		"Answers a question about a database. FUNCTION is NAME, or NAME@DSO or NAME@FILE "
		"where several share the name.",
	.examples = "perf-db report top --sort total\n"
		    "perf-db report callers malloc\n"
		    "perf-db report calls handle_request\n"
		    "perf-db report tree --call 4711 --hide 'std::*'\n"
		    "perf-db report -d before.db diff after.db --fail-above 2%\n"
		    "perf-db report flamegraph -o flame.svg\n"
		    "perf-db report timeline --min-duration 10us -o timeline.json",
	.groups = groups,
	.actions = reports,
	.actions_heading = "Reports",
	.default_action = "top",
	.main = report_main,
};
