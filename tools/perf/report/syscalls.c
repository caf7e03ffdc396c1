// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/calls.h"
#include "report/ask/syscalls.h"
#include "report/reports.h"

/* Of each list after the first, where all are shown. */
#define FEW_ROWS 5

static const struct {
	const char *heading;
	int (*ask)(struct question *question, const struct syscall_choice *choice,
		   sqlite3_stmt **rows);
} lists[] = {
	[SYSCALLS_BY_NAME] = { NULL, syscalls__by_name },
	[SYSCALLS_FUTEXES] = { "Waits on futexes (locks, condition variables and joins):",
			       syscalls__futexes },
	[SYSCALLS_SLOWEST] = { "The slowest:", syscalls__slowest },
};

/* The start of "1 ms running, 2 ms blocked". Empty if the whole @time is not known. */
static struct quantity running_part(int64_t time, int64_t blocked)
{
	struct quantity part = {};

	if (time)
		snprintf(part.text, sizeof(part.text), "%.40s running, ",
			 quantity__duration(max(time - blocked, 0)).text);
	return part;
}

/* How long the threads, or those of @functions, were traced; 0 if the trace has no time. */
static int traced_time(struct database *database, const char *functions, int64_t *time)
{
	if (functions)
		return database__integer(database, time,
					 "SELECT total(total_time) FROM functions WHERE id IN %s",
					 functions);
	return database__integer(database, time,
				 "SELECT total_time FROM call_path_totals WHERE id = 1");
}

static int introduce(struct report *report, const struct subject *subject, bool has_time)
{
	struct database *database = report->question.database;
	struct syscall_sum sum;
	int64_t time = 0;
	int err = syscalls__sum(database, subject->ids, &sum);

	if (!err && has_time)
		err = traced_time(database, subject->ids, &time);
	if (err)
		return err;
	report__say(report, "%s%s%s, %s; %s%s blocked", subject->name ?: "",
		    subject->name ? ": " : "",
		    quantity__count(sum.calls, "%s system call", "%s system calls").text,
		    quantity__count(sum.errors, "%s error", "%s errors").text,
		    running_part(time, sum.time).text, quantity__duration(sum.time).text);
	return 0;
}

int report__explain_time(struct report *report, const struct subject *subject)
{
	struct database *database = report->question.database;
	const char *functions = subject ? subject->ids : NULL;
	struct syscall_sum sum;
	int64_t time;
	int err;

	if (report->options->format != LISTING_TABLE || report->options->sql ||
	    report->options->scope.time_part || !database__has_rows(database, "syscall_totals") ||
	    !(question__is_timed(&report->question) || report->options->scope.call))
		return 0;
	err = syscalls__sum(database, functions, &sum) ?: traced_time(database, functions, &time);
	if (!err && time && sum.time)
		report__say(report,
			    "Time: %s%s blocked in %s; see --by blocked and 'report syscalls'.",
			    running_part(time, sum.time).text, quantity__duration(sum.time).text,
			    quantity__count(sum.calls, "%s system call", "%s system calls").text);
	return err;
}

/* Under its heading, unless it is empty. */
static int add_list(struct report *report, enum syscall_list list,
		    const struct syscall_choice *choice)
{
	sqlite3_stmt *rows;
	int err = lists[list].ask(&report->question, choice, &rows);

	if (!database__next_row(report->question.database, rows, &err)) {
		sqlite3_finalize(rows);
		return err;
	}
	sqlite3_reset(rows);
	report__say(report, "%s", "");
	report__say(report, "%s", lists[list].heading);
	return report__list(report, rows);
}

static int print_lists(struct report *report, const struct subject *subject)
{
	const struct report_options *options = report->options;
	struct syscall_choice choice = { .functions = subject->ids,
					 .from_time = min(options->scope.from_time, INT64_MAX),
					 .to_time = min(options->scope.to_time, INT64_MAX),
					 .limit = report__row_limit(report, USUAL_ROWS) };
	bool is_chosen = options->syscall_list != SYSCALL_LISTS;
	sqlite3_stmt *rows;
	int err = lists[is_chosen ? options->syscall_list : SYSCALLS_BY_NAME].ask(&report->question,
										  &choice, &rows);

	if (!err)
		err = report__list(report, rows);
	if (err || is_chosen || options->sql || options->format != LISTING_TABLE)
		return err;
	choice.limit = FEW_ROWS;
	return add_list(report, SYSCALLS_FUTEXES, &choice) ?:
		       add_list(report, SYSCALLS_SLOWEST, &choice);
}

int report__syscalls(struct report *report)
{
	const struct report_options *options = report->options;
	struct question *question = &report->question;
	struct database *database = question->database;
	/* The time of a part is added up from its calls, which some databases lack. */
	bool adds_up = scope__picks_rows(&options->scope) && database__has_rows(database, "calls");
	struct subject subject = {};
	int err = syscalls__check(database);

	if (!err)
		err = report__enter_scope(report,
					  adds_up ? SCOPE_TOTALS | SCOPE_ONLY_TIME : SCOPE_ROWS);
	/* The metric serves only to find the function, so the choice of an event is no news. */
	database->has_chosen_event = true;
	if (!err && options->subject)
		err = calls__check_not_inlined(database, options->subject) ?:
			      question__choose_metric(question);
	if (!err && options->subject)
		err = subject__find(&subject, question, options->subject);
	if (!err && !options->sql)
		err = introduce(report, &subject, adds_up || !database->is_partial);
	if (!err)
		err = print_lists(report, &subject);
	subject__free(&subject);
	return err;
}
