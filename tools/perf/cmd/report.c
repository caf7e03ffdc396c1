// SPDX-License-Identifier: GPL-2.0-or-later
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "report/ask/report.h"
#include "report/draw/sink.h"

#define DEEPEST 1000000

enum subject_need { NO_SUBJECT, OPTIONAL_SUBJECT, REQUIRED_SUBJECT };

static const struct kind {
	const char *name;
	int (*print)(struct report *report);
	const char *options; /* beyond -d, -o and --sql, as their letters below */
	enum subject_need need;
	const char *subject;
} kinds[] = {
	{ "top", report__top, .options = "FnbsD" },
	{ "tree", report__tree, "FbpH", OPTIONAL_SUBJECT, "a function" },
	{ "callers", report__callers, "Fnb", REQUIRED_SUBJECT, "a function" },
	{ "callees", report__callees, "Fnb", REQUIRED_SUBJECT, "a function" },
	{ "loops", report__loops, .options = "FnD" },
	{ "aborts", report__aborts, .options = "Fn" },
	{ "markers", report__markers, .options = "Fn" },
	{ "diff", report__diff, "Fnbs", REQUIRED_SUBJECT, "another database" },
	{ "flamegraph", report__flamegraph, "bpHf", OPTIONAL_SUBJECT, "a function" },
	{ "timeline", report__timeline, .options = "m" },
};

static const struct option long_options[] = {
	{ "database", required_argument, NULL, 'd' },
	{ "output", required_argument, NULL, 'o' },
	{ "sql", no_argument, NULL, 'Q' },
	{ "format", required_argument, NULL, 'F' },
	{ "limit", required_argument, NULL, 'n' },
	{ "by", required_argument, NULL, 'b' },
	{ "sort", required_argument, NULL, 's' },
	{ "dso", required_argument, NULL, 'D' },
	{ "percent-limit", required_argument, NULL, 'p' },
	{ "depth", required_argument, NULL, 'H' },
	{ "folded", no_argument, NULL, 'f' },
	{ "min-duration", required_argument, NULL, 'm' },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

struct request {
	struct report_options options;
	const struct kind *kind;
	const char *output;
	bool given[128]; /* by letter */
};

static const char *option_name(int letter)
{
	const struct option *option = long_options;

	while (option[1].name && option->val != letter)
		option++;
	return option->name;
}

/* @choices ends with NULL. */
static int parse_word(const char *text, const char **word, const char *const *choices)
{
	for (; *choices; choices++) {
		if (!strcmp(text, *choices)) {
			*word = *choices;
			return 0;
		}
	}
	return -EINVAL;
}

static int parse_count(const char *text, int least, int64_t most, int64_t *count)
{
	unsigned long long number;
	int err = command__number(text, least, most, &number);

	*count = (int64_t)number;
	return err;
}

static int parse_percent(const char *text, double *percent)
{
	char *end;

	*percent = strtod(text, &end);
	if (end == text || (*end && strcmp(end, "%") != 0))
		return -EINVAL;
	return *percent >= 0 && *percent <= 100 ? 0 : -EINVAL;
}

/* NULL, or what the value should have been. */
static const char *request__set(struct request *request, int letter, const char *value)
{
	static const char *const metrics[] = { "insns", "branches", "time", "period", NULL };
	static const char *const sorts[] = { "self", "total", "calls", NULL };
	struct report_options *options = &request->options;

	request->given[letter] = true;
	switch (letter) {
	case 'd':
		options->database = value;
		return NULL;
	case 'o':
		request->output = value;
		return NULL;
	case 'D':
		options->dso = value;
		return NULL;
	case 'F':
		return listing__parse_format(value, &options->format) ? "table, csv or json" : NULL;
	case 'b':
		value = strcmp(value, "instructions") != 0 ? value : "insns";
		return parse_word(value, &options->metric, metrics) ?
			       "insns, branches, time or period" :
			       NULL;
	case 's':
		return parse_word(value, &options->sort, sorts) ? "self, total or calls" : NULL;
	case 'n':
		return parse_count(value, 0, INT64_MAX, &options->rows) ? "a number of rows" : NULL;
	case 'H':
		return parse_count(value, 1, DEEPEST, &options->depth) ? "1 to 1000000" : NULL;
	case 'p':
		return parse_percent(value, &options->percent_limit) ? "0 to 100" : NULL;
	case 'm':
		if (command__count_or_time(value, &options->min_duration,
					   &options->duration_is_time))
			return "a time such as 50us, or a number of branches";
		return NULL;
	default:
		options->sql = request->given['Q'];
		options->folded = request->given['f'];
		return NULL;
	}
}

/* Returns the exit status of a misuse, or 0. */
static int request__check(struct request *request, int count, char **words)
{
	const struct report_options *options = &request->options;
	const char *name = count ? words[0] : "top";
	const struct kind *kind = kinds;
	bool is_file;

	while (strcmp(kind->name, name) != 0)
		if (++kind == kinds + ARRAY_SIZE(kinds))
			return command__misuse(&report_command, "'%s' is not a report", name);
	request->kind = kind;
	if (count > 1 + (kind->need != NO_SUBJECT))
		return command__misuse(&report_command, "unexpected '%s'", words[count - 1]);
	if (count < 2 && kind->need == REQUIRED_SUBJECT)
		return command__misuse(&report_command, "'%s' needs %s", name, kind->subject);
	request->options.subject = count > 1 ? words[1] : NULL;

	for (const struct option *option = long_options; option->name; option++)
		if (request->given[option->val] && !strchr("doQ", option->val) &&
		    !strchr(kind->options, option->val))
			return command__misuse(&report_command, "'%s' does not take --%s", name,
					       option->name);
	if (kind->print == report__diff && options->sort && !strcmp(options->sort, "calls"))
		return command__misuse(&report_command, "'diff' sorts by self or total");
	is_file = !strchr(kind->options, 'F') && !options->folded && !options->sql;
	if (is_file && !request->output && isatty(STDOUT_FILENO))
		return command__misuse(&report_command, "'%s' needs -o FILE", name);
	return 0;
}

static int request__answer(const struct request *request)
{
	struct error error = { 0 };
	struct database database;
	struct sink sink;
	int err = database__open(&database, request->options.database, &error) ?:
			  sink__open(&sink, request->output, database.path, &error);

	if (!err) {
		struct report report = { &request->options, &database, .out = sink.file };

		report__warn_if_incomplete(&database);
		err = sink__close(&sink, request->kind->print(&report), &error);
	}
	database__close(&database);
	return err ? command__fail(&error, err) : STATUS_DONE;
}

static int report_main(int argc, char **argv)
{
	struct request request = { .options = { .database = "trace.db",
						.rows = REPORT_DEFAULT,
						.depth = REPORT_DEFAULT,
						.percent_limit = REPORT_DEFAULT,
						.min_duration = REPORT_DEFAULT } };
	int found;

	while ((found = getopt_long(argc, argv, ":d:o:n:s:h", long_options, NULL)) != -1) {
		const char *wanted;

		if (found == 'h')
			return command__help(&report_command);
		if (found == '?' || found == ':')
			return command__bad_option(&report_command, found, argv);
		wanted = request__set(&request, found, optarg);
		if (wanted)
			return command__misuse(&report_command, "--%s takes %s, not '%s'",
					       option_name(found), wanted, optarg);
	}
	return request__check(&request, argc - optind, argv + optind) ?: request__answer(&request);
}

const struct command report_command = {
	.name = "report",
	.summary = "answer the usual questions, and draw flame graphs and timelines",
	.help = "usage: perf-db report [-d trace.db] [OPTION...] REPORT\n"
		"\n"
		"Answers a question about a database. FUNCTION is NAME, or NAME@DSO or NAME@FILE\n"
		"where several share the name.\n"
		"\n"
		"Reports:\n"
		"  top                   the costliest functions (the default)\n"
		"  tree [FUNCTION]       the call tree, whole or under a function\n"
		"  callers FUNCTION      who calls it, how often and at what cost\n"
		"  callees FUNCTION      what it calls\n"
		"  loops                 the hottest loops, with their source lines\n"
		"  aborts                which functions abort transactions, and why\n"
		"  markers               each marker, with its counters\n"
		"  diff OTHER.db         what changed in OTHER.db, and where the runs part\n"
		"  flamegraph [FUNCTION] one SVG with zoom and search, or folded stacks\n"
		"  timeline              calls, threads and markers, as JSON for Perfetto\n"
		"\n"
		"Options:\n"
		"  -d, --database FILE     the database (trace.db)\n"
		"  -o, --output FILE       where to write (standard output)\n"
		"      --format FORMAT     table (the default), csv or json\n"
		"      --sql               print the query instead of its answer\n"
		"      --by COST           insns, branches, time or period\n"
		"  -s, --sort KEY          top, diff: self (the default) or total; top: calls\n"
		"  -n, --limit ROWS        at most so many rows; 0 for all\n"
		"      --dso NAME          top, loops: only this program or library\n"
		"      --percent-limit P   tree, flamegraph: leave out smaller calls\n"
		"      --depth N           tree, flamegraph: leave out deeper calls\n"
		"      --folded            flamegraph: write folded stacks\n"
		"      --min-duration T    timeline: leave out calls shorter than T, such as\n"
		"                          50us; a number of branches where there is no time\n"
		"\n"
		"Examples:\n"
		"  perf-db report top --sort total\n"
		"  perf-db report callers malloc\n"
		"  perf-db report -d before.db diff after.db\n"
		"  perf-db report flamegraph -o flame.svg\n"
		"  perf-db report timeline --min-duration 10us -o timeline.json\n",
	.main = report_main,
};
