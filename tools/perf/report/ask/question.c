// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/question.h"

#include <stdarg.h>
#include <string.h>

/* In order of preference. */
static const struct metric metrics[] = {
	{ "insns", "instructions", "%s instructions", "a branch trace" },
	{ "branches", "branches", "%s branches", "a branch trace" },
	{ "period", "period", "period %s", "a sampled recording, such as -e cpu-clock" },
	{ "time", "time", "%s", "a trace with timestamps, such as -e intel_pt//u" },
};

#define EVENTS_WHERE(condition)                                                                    \
	"(SELECT id, iif(count(*) OVER (PARTITION BY name) > 1, name || '#' || id, name) AS name " \
	"FROM selected_events WHERE " condition " ORDER BY id)"

/* The first release has no event_totals to tell by. */
const char *question__sampled_events(struct database *database)
{
	if (database__has_table(database, "event_totals"))
		return EVENTS_WHERE("id IN (SELECT evsel_id FROM event_totals)");
	return EVENTS_WHERE(
		ADDS_PERIOD
		" AND name NOT IN ('ptwrite', 'mwait', 'pwre', 'exstop', 'pwrx', 'cbr', 'psb')");
}

/* The first release added up the periods of all events. */
static int warn_of_mixed_events(struct database *database)
{
	int64_t events;
	int err = database__integer(database, &events,
				    "SELECT count(*) FROM selected_events WHERE " ADDS_PERIOD);

	if (!err && events > 1)
		warning("%s: %s; --event chooses one", database->path,
			database->is_partial ? "this is the first of its events" :
					       "the periods of all its events are added together");
	return err;
}

static int say_which_event(struct database *database)
{
	sqlite3_stmt *row;
	int err;

	if (database->has_chosen_event)
		return 0;
	if (!database__has_rows(database, "event_totals"))
		return warn_of_mixed_events(database);
	err = database__query(
		database, &row,
		"WITH events AS %s SELECT name, "
		"(SELECT group_concat(name, ', ') FROM events WHERE id != first.id) AS others "
		"FROM events first WHERE id = " PERIOD_EVENT_ID " AND others NOT NULL",
		question__sampled_events(database));
	if (database__next_row(database, row, &err))
		notice("%s: this is %s; --event chooses %s", database->path,
		       statement__text(row, 0), statement__text(row, 1));
	sqlite3_finalize(row);
	return err;
}

static const char *why_no_totals(struct database *database)
{
	if (!database__has_rows(database, "samples"))
		return "nothing was recorded, or nothing could be decoded";
	if (database__has_rows(database, "call_path_totals"))
		return "its recording has no branches, and no samples with a period";
	return "make it from its recording with 'perf-db export'";
}

/* Code that has no name is the function of id 0, which may be the only one. */
static int check_totals(struct database *database)
{
	int64_t has_totals = 0;
	int err = 0;

	if (database__has_rows(database, "functions"))
		return 0;
	if (database__has_table(database, "functions"))
		err = database__integer(database, &has_totals, "SELECT 1 FROM functions");
	if (err)
		return err;
	if (!has_totals)
		return database__lacks(database, "has no totals by function: %s",
				       why_no_totals(database));
	if (!database__has_rows(database, "mmaps"))
		warning("%s: its recording does not say which files were mapped, so no code has a name",
			database->path);
	return 0;
}

int question__choose_metric(struct question *question)
{
	struct database *database = question->database;
	const char *wanted = question->wanted_metric;
	int err = check_totals(database);

	if (err)
		return err;
	for (const struct metric *metric = metrics; metric < metrics + ARRAY_SIZE(metrics);
	     metric++) {
		if (wanted && strcmp(wanted, metric->name) != 0)
			continue;
		question->metric = metric;
		err = database__integer(database, &question->whole,
					"SELECT total_%s FROM call_path_totals WHERE id = 1",
					metric->name);
		if (err)
			return err;
		if (question->whole > 0)
			return question__is_sampled(question) ? say_which_event(database) : 0;
		if (wanted && database->time_part)
			return database__lacks(database, "shows no time spent %s here",
					       database->time_part);
		if (wanted)
			return database__lacks(database, "this trace has no %s; that takes %s",
					       metric->unit, metric->recorded_by);
	}
	return database__lacks(database,
			       "this trace has no branches, and no samples with a period");
}

bool question__is_sampled(const struct question *question)
{
	return !strcmp(question->metric->name, "period");
}

bool question__is_timed(const struct question *question)
{
	return !strcmp(question->metric->name, "time");
}

bool question__lacks_call_chains(const struct question *question)
{
	return question__is_sampled(question) &&
	       !database__has_rows(question->database, "call_edges");
}

int question__note_if_filtered(const struct question *question)
{
	bool is_filtered = false;
	int err = question->database->is_partial ?
			  0 :
			  database__is_filtered(question->database, &is_filtered);

	if (is_filtered)
		notice("%s: the export left rows out, but these totals are the whole trace's",
		       question->database->path);
	return err;
}

/* Replaces '$' before the arguments go in, so that a '$' in an argument stays as it is. */
static char *question__compose(const struct question *question, const char *format,
			       va_list arguments)
{
	sqlite3_str *builder = sqlite3_str_new(NULL);
	char *full_format, *sql;

	for (; *format; format++) {
		if (*format == '$')
			sqlite3_str_appendall(builder, question->metric->name);
		else
			sqlite3_str_appendchar(builder, 1, *format);
	}
	full_format = sqlite3_str_finish(builder);
	sql = full_format ? sqlite3_vmprintf(full_format, arguments) : NULL;
	sqlite3_free(full_format);
	return sql;
}

int question__prepare(struct question *question, sqlite3_stmt **statement, const char *format, ...)
{
	va_list arguments;
	int err = 0;
	char *sql;

	va_start(arguments, format);
	sql = question__compose(question, format, arguments);
	va_end(arguments);

	*statement = NULL;
	if (!sql)
		return -ENOMEM;
	if (question->sql_out)
		fprintf(question->sql_out, "%s;\n", sql);
	else
		err = database__prepare(question->database, statement, sql, NULL);
	sqlite3_free(sql);
	return err;
}
