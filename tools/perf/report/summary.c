// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/summary.h"

#include <string.h>

#include "base/text.h"
#include "report/reports.h"
#include "report/scope/language_frames.h"

#define ROWS 10
#define LONGEST_SUGGESTED 40
#define SHELL_SAFE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:+@-"

static void print_shell_word(FILE *out, const char *word)
{
	char *quoted;

	if (word[0] && !word[strspn(word, SHELL_SAFE)]) {
		fputs(word, out);
		return;
	}
	quoted = sqlite3_mprintf("'");
	for (; quoted && *word; word++)
		quoted = sqlite3_mprintf(*word == '\'' ? "%z'\\%c'" : "%z%c", quoted, *word);
	text__print(out, quoted ?: "'");
	fputc('\'', out);
	sqlite3_free(quoted);
}

static void print_hint(struct report *report, const char *command, const char *words,
		       const char *last_word)
{
	fprintf(report->out, "  perf-db %s ", command);
	if (strcmp(report->question.database->path, "trace.db") != 0) {
		fputs("-d ", report->out);
		print_shell_word(report->out, report->question.database->path);
		fputc(' ', report->out);
	}
	fputs(words, report->out);
	if (last_word)
		print_shell_word(report->out, last_word);
	fputc('\n', report->out);
}

/* The instructions of such a program say little about its time. */
static bool is_mostly_blocked(struct database *database)
{
	int64_t is_so = 0;

	if (database__has_rows(database, "syscall_totals"))
		database__integer(
			database, &is_so,
			"SELECT (SELECT total(time) FROM syscall_totals) > max(total_time / 2, 1e7) "
			"FROM call_path_totals WHERE id = 1");
	return is_so;
}

static void print_hints(struct report *report)
{
	struct database *database = report->question.database;
	char *sql = sqlite3_mprintf("SELECT name FROM functions_view WHERE length(name) <= %d AND "
				    "name != 'unknown' ORDER BY self_%s DESC LIMIT 1",
				    LONGEST_SUGGESTED, report->question.metric->name);
	sqlite3_stmt *hottest = NULL;
	const char *frames = report->options->scope.language ? "report --language" : "report";

	fputs("\nAsk next:\n", report->out);
	if (database__has_rows(database, "call_edges")) {
		if (sql && !database__prepare(database, &hottest, sql, NULL) &&
		    database__step(database, hottest) > 0)
			print_hint(report, frames, "callers ", statement__text(hottest, 0));
		print_hint(report, frames, "tree", NULL);
		print_hint(report, frames, "flamegraph -o flame.svg", NULL);
	}
	if (is_mostly_blocked(database))
		print_hint(report, "report", "syscalls", NULL);
	if (database__has_rows(database, "markers"))
		print_hint(report, "report", "markers", NULL);
	print_hint(report, "query", "'select * from functions_view limit 5'", NULL);
	sqlite3_finalize(hottest);
	sqlite3_free(sql);
}

static int print_top(struct report *report)
{
	return report__top(report) ?: subject__note_folding(&report->question, NULL);
}

void summary__print(const char *database_path, bool prefers_language, FILE *out)
{
	struct report_options options = { .database = database_path, .rows = ROWS };
	struct error error = { 0 };
	struct database database;
	struct report report;
	int err;

	report__init(&report, &options, &database, out);
	/* The program's own output may lack its last newline. */
	fputc('\n', out);
	err = database__open(&database, database_path, &error);
	if (!err) {
		options.scope.language = prefers_language && language_frames__exist(&database);
		err = print_top(&report);
	}
	if (err)
		warning("%s", error__message(&error, err));
	else
		print_hints(&report);
	database__close(&database);
}

int summary__print_top(const char *database_path, FILE *out, struct error *error)
{
	struct report_options options = { .database = database_path, .rows = REPORT_DEFAULT };
	struct database database;
	struct report report;
	int err;

	report__init(&report, &options, &database, out);
	err = database__open(&database, database_path, error) ?: print_top(&report);
	database__close(&database);
	if (!err && fflush(out))
		return error__from_errno(error, "standard output");
	return err;
}
