// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/stacks.h"
#include "report/reports.h"

#define USUAL_DEPTH 64

static const struct column frame_columns[] = {
	{ "depth", .style = COLUMN_PLAIN },
	{ "function", .style = COLUMN_FUNCTION },
	{ "dso", COLUMN_PLAIN, .expendable = 2 },
	{ "source", COLUMN_SOURCE, .expendable = 1 },
};

static bool has(sqlite3_stmt *row, enum stack_column column)
{
	return sqlite3_column_type(row, column) != SQLITE_NULL;
}

static void describe_thread(struct report *report, sqlite3_stmt *row)
{
	int64_t pid = sqlite3_column_int64(row, STACK_PID),
		tid = sqlite3_column_int64(row, STACK_TID);
	sqlite3_str *line = sqlite3_str_new(NULL);

	sqlite3_str_appendf(line, "Thread %lld (%s)", (long long)tid,
			    statement__text(row, STACK_NAME));
	if (pid != tid)
		sqlite3_str_appendf(line, " of process %lld", (long long)pid);
	if (has(row, STACK_STATE))
		sqlite3_str_appendf(line, ": %s", statement__text(row, STACK_STATE));
	if (has(row, STACK_BLOCKED_TIME))
		sqlite3_str_appendf(
			line, " for %s",
			quantity__duration(sqlite3_column_int64(row, STACK_BLOCKED_TIME)).text);
	if (has(row, STACK_SYSCALL))
		sqlite3_str_appendf(line, " in %s", statement__text(row, STACK_SYSCALL));
	if (has(row, STACK_PATH))
		sqlite3_str_appendf(line, " on %s", statement__text(row, STACK_PATH));
	if (has(row, STACK_FLAGS))
		sqlite3_str_appendf(line, "; its stack is %s", statement__text(row, STACK_FLAGS));
	report__say(report, "%s", sqlite3_str_value(line) ?: "");
	sqlite3_free(sqlite3_str_finish(line));
}

/* @rows has up to one frame more than @depth for each thread, to show that there are more. */
static int print_threads(struct report *report, sqlite3_stmt *rows, int64_t depth)
{
	struct listing *frames = NULL;
	bool is_cut = false;
	int err = 0;

	while (database__next_row(report->question.database, rows, &err)) {
		struct value frame[ARRAY_SIZE(frame_columns)];

		if (!sqlite3_column_int64(rows, STACK_DEPTH)) {
			listing__close(frames);
			frames = NULL;
			if (report->rows_listed++)
				report__say(report, "%s", "");
			describe_thread(report, rows);
			if (has(rows, STACK_FUNCTION))
				err = listing__open(&frames, report->out, LISTING_TABLE,
						    frame_columns, ARRAY_SIZE(frame_columns));
		}
		for (size_t i = 0; i < ARRAY_SIZE(frame); i++)
			frame[i] = statement__value(rows, STACK_DEPTH + i);
		if (sqlite3_column_int64(rows, STACK_DEPTH) == depth)
			is_cut = true;
		else if (!err && frames)
			err = listing__add(frames, frame);
	}
	listing__close(frames);
	sqlite3_finalize(rows);
	if (is_cut)
		report__say(report, "Only the innermost %lld frames are shown; see --depth.",
			    (long long)depth);
	return err;
}

static int ask(struct report *report, int64_t depth, sqlite3_stmt **rows)
{
	const struct scope *scope = &report->options->scope;
	struct question *question = &report->question;

	if (scope__has_time(scope))
		return stacks__at_time(question, min(scope->to_time ?: scope->from_time, INT64_MAX),
				       depth, rows);
	if (scope->call)
		return stacks__in_call(question, min(scope->call, INT64_MAX), depth, rows);
	return stacks__at_end(question, scope__picks_rows(scope), depth, rows);
}

static int check_database(struct database *database, const struct scope *scope)
{
	if (!database__has_table(database, "last_frames"))
		return database__lacks(database,
				       "has no table of stacks; export its recording again");
	if (!scope__has_time(scope) && !scope->call && !database__has_rows(database, "last_stacks"))
		return database__lacks(
			database,
			database__has_only_windows(database) ?
				"was recorded with --only, and no such call was open at the end; "
				"see --time and --call" :
				"has no call that is open at its end; stacks take a branch trace");
	if (scope__has_time(scope) && !database__has_rows(database, "calls"))
		warning("%s has no single calls, so only the threads in a system call are shown",
			database->path);
	return 0;
}

static int say_what_is_missing(struct report *report)
{
	struct database *database = report->question.database;
	int64_t has_gaps, first, last;
	int err;

	if (database__has_only_windows(database) && !report->options->scope.call)
		notice("%s was recorded with --only, so other threads and outer calls are not shown",
		       database->path);
	if (report->rows_listed) {
		err = database__integer(database, &has_gaps,
					"SELECT 1 FROM trace_info WHERE value > 0 AND "
					"key IN ('overwritten_samples', 'trace_gaps')");
		if (has_gaps)
			notice("%s: the trace lacks some of the run, so a stack may lack its outer calls",
			       database->path);
		return err;
	}
	err = database__integer(database, &first, "SELECT min(nullif(time, 0)) FROM mmaps") ?:
		      database__integer(database, &last, "SELECT max(time) FROM main.last_stacks");
	if (err || !scope__has_time(&report->options->scope))
		return err ?: database__lacks(database, "has no stack of such a thread");
	return database__lacks(
		database,
		"has no thread at that time; the trace is from %lld.%09lld to %lld.%09lld",
		(long long)(first / NSEC_PER_SEC), (long long)(first % NSEC_PER_SEC),
		(long long)(last / NSEC_PER_SEC), (long long)(last % NSEC_PER_SEC));
}

int report__stacks(struct report *report)
{
	const struct report_options *options = report->options;
	bool is_prose = options->format == LISTING_TABLE && !options->sql;
	int64_t depth = options->depth;
	sqlite3_stmt *rows;
	int err = check_database(report->question.database, &options->scope);

	if (depth == REPORT_DEFAULT)
		depth = is_prose ? USUAL_DEPTH : ALL_ROWS;
	if (!err)
		err = report__enter_scope(report, SCOPE_ROWS | SCOPE_ONLY_TIME);
	if (err)
		return err;
	err = ask(report, depth + is_prose, &rows);
	if (!err)
		err = is_prose ? print_threads(report, rows, depth) : report__list(report, rows);
	return err || options->sql ? err : say_what_is_missing(report);
}
