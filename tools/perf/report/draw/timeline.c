// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Trace-event JSON, for Perfetto and chrome://tracing. Calls are slices; markers and
 * samples are instants. Times count from the trace's start, because a reader's doubles
 * cannot hold every nanosecond of a wall clock. A trace without timestamps has the ids
 * of its samples for a clock, each shown as one microsecond.
 */
#include <inttypes.h>
#include <string.h>

#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"
#include "report/ask/report.h"
#include "report/draw/quote.h"

#define MOST_CALLS 500000
#define MOST_TRACKS 256
#define FIRST_SPARE_TID 0x40000000

/* Every query here begins with these columns. */
enum { PID, TID, START, NAME, DETAIL, END, CALL_ID, PARENT_ID };

struct slice {
	int64_t id, end;
};

/* Slices on one track must nest. A coroutine's do not, and go on further tracks of the thread. */
struct track {
	VECTOR(struct slice) open;
	int64_t tid;
};

struct timeline {
	struct report *report;
	bool timed;
	int64_t origin, events, spare_tids;
	const char *start, *end; /* of a call, in SQL */
	int64_t pid, tid; /* of the thread whose calls are being written */
	struct track tracks[MOST_TRACKS];
	size_t track_count;
};

static void timeline__print_time(struct timeline *timeline, const char *key, int64_t from,
				 int64_t to)
{
	uint64_t ticks = to > from ? (uint64_t)to - (uint64_t)from : 0;

	if (timeline->timed)
		fprintf(timeline->report->out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ticks / 1000,
			ticks % 1000);
	else
		fprintf(timeline->report->out, ",\"%s\":%" PRIu64, key, ticks);
}

static void timeline__begin_event(struct timeline *timeline, char phase, int64_t pid, int64_t tid,
				  const char *name)
{
	FILE *out = timeline->report->out;

	fprintf(out, "%s\n{\"ph\":\"%c\",\"pid\":%" PRId64 ",\"tid\":%" PRId64 ",\"name\":",
		timeline->events++ ? "," : "", phase, pid, tid);
	quote__json(out, value__text(name));
}

static void timeline__end_event(struct timeline *timeline, const char *key, struct value value)
{
	FILE *out = timeline->report->out;

	fputs(",\"args\":{", out);
	quote__json(out, value__text(key));
	fputc(':', out);
	quote__json(out, value);
	fputs("}}", out);
}

static void timeline__begin_row(struct timeline *timeline, char phase, sqlite3_stmt *row,
				int64_t tid, const char *name)
{
	timeline__begin_event(timeline, phase, sqlite3_column_int64(row, PID), tid, name);
	timeline__print_time(timeline, "ts", timeline->origin, sqlite3_column_int64(row, START));
}

static int print_thread(struct timeline *timeline, sqlite3_stmt *row)
{
	int64_t pid = sqlite3_column_int64(row, PID), tid = sqlite3_column_int64(row, TID);

	for (int process = 0; process <= (pid == tid); process++) {
		timeline__begin_event(timeline, 'M', pid, tid,
				      process ? "process_name" : "thread_name");
		timeline__end_event(timeline, "name", value__text(statement__text(row, NAME)));
	}
	return 0;
}

static struct track *timeline__add_track(struct timeline *timeline)
{
	struct track *track = &timeline->tracks[timeline->track_count];
	char name[64];

	track->open.count = 0;
	track->tid = timeline->tid;
	if (!timeline->track_count++)
		return track;
	track->tid = FIRST_SPARE_TID + timeline->spare_tids++;
	snprintf(name, sizeof(name), "thread %" PRId64 ", stack %zu", timeline->tid,
		 timeline->track_count);
	timeline__begin_event(timeline, 'M', timeline->pid, track->tid, "thread_name");
	timeline__end_event(timeline, "name", value__text(name));
	return track;
}

/* Its caller's track if the slice fits there; otherwise the first on which it does. */
static struct track *timeline__find_track(struct timeline *timeline, int64_t start, int64_t end,
					  int64_t parent)
{
	struct track *fitting = NULL;

	for (size_t i = 0; i < timeline->track_count; i++) {
		struct track *track = &timeline->tracks[i];

		while (track->open.count && vector__last(&track->open)->end <= start &&
		       vector__last(&track->open)->end < end)
			track->open.count--;
		if (track->open.count && vector__last(&track->open)->end < end)
			continue;
		if (track->open.count && vector__last(&track->open)->id == parent)
			return track;
		fitting = fitting ?: track;
	}
	if (fitting || timeline->track_count == MOST_TRACKS)
		return fitting ?: &timeline->tracks[MOST_TRACKS - 1];
	return timeline__add_track(timeline);
}

static int print_call(struct timeline *timeline, sqlite3_stmt *row)
{
	int64_t pid = sqlite3_column_int64(row, PID), tid = sqlite3_column_int64(row, TID);
	int64_t start = sqlite3_column_int64(row, START), end = sqlite3_column_int64(row, END);
	struct track *track;

	if (pid != timeline->pid || tid != timeline->tid)
		timeline->track_count = 0;
	timeline->pid = pid;
	timeline->tid = tid;
	track = timeline__find_track(timeline, start, end, sqlite3_column_int64(row, PARENT_ID));
	timeline__begin_row(timeline, 'X', row, track->tid, statement__text(row, NAME));
	timeline__print_time(timeline, "dur", max(start, timeline->origin), end);
	timeline__end_event(timeline, "dso", statement__value(row, DETAIL));
	return vector__push(&track->open,
			    (struct slice){ sqlite3_column_int64(row, CALL_ID), end });
}

static void print_instant(struct timeline *timeline, sqlite3_stmt *row, const char *category)
{
	timeline__begin_row(timeline, 'i', row, sqlite3_column_int64(row, TID),
			    statement__text(row, NAME));
	fprintf(timeline->report->out, ",\"s\":\"t\",\"cat\":\"%s\"", category);
}

static int print_sample(struct timeline *timeline, sqlite3_stmt *row)
{
	print_instant(timeline, row, "sample");
	timeline__end_event(timeline, "event", statement__value(row, DETAIL));
	return 0;
}

static int print_marker(struct timeline *timeline, sqlite3_stmt *row)
{
	print_instant(timeline, row, "marker");
	fputc('}', timeline->report->out);
	return 0;
}

static int print_counter(struct timeline *timeline, sqlite3_stmt *row)
{
	timeline__begin_row(timeline, 'C', row, sqlite3_column_int64(row, TID),
			    statement__text(row, NAME));
	timeline__end_event(timeline, "value", statement__value(row, DETAIL));
	return 0;
}

/* Takes @statement, which is NULL if its SQL was all that was wanted. */
static int timeline__print_rows(struct timeline *timeline, sqlite3_stmt *statement,
				int (*print)(struct timeline *, sqlite3_stmt *))
{
	int err = 0;

	while (statement && !err &&
	       (err = database__step(timeline->report->database, statement)) > 0)
		err = ferror(timeline->report->out) ? -(errno ?: EIO) : print(timeline, statement);
	sqlite3_finalize(statement);
	return err;
}

static int timeline__print_threads(struct timeline *timeline)
{
	sqlite3_stmt *rows;

	return report__prepare(timeline->report, &rows,
			       "SELECT pid, tid, max(comm_id) AS comm_id, command\n"
			       "FROM comm_threads_view WHERE thread_id > 0 GROUP BY pid, tid") ?:
		       timeline__print_rows(timeline, rows, print_thread);
}

static int timeline__print_calls(struct timeline *timeline, int64_t shortest)
{
	sqlite3_stmt *rows;

	return report__prepare(timeline->report, &rows,
			       "SELECT t.pid, t.tid, %s AS start, y.name, y.dso,\n"
			       "       %s AS finish, c.id, c.parent_id\n"
			       "FROM calls c CROSS JOIN threads t ON t.id = c.thread_id\n"
			       "CROSS JOIN call_paths p ON p.id = c.call_path_id\n"
			       "LEFT JOIN symbols_view y ON y.id = p.symbol_id\n"
			       "WHERE c.id > 0 AND finish - start >= %lld\n"
			       "ORDER BY t.pid, t.tid, start, finish DESC, c.call_id, c.call_path_id",
			       timeline->start, timeline->end, (long long)shortest) ?:
		       timeline__print_rows(timeline, rows, print_call);
}

static int timeline__print_samples(struct timeline *timeline)
{
	sqlite3_stmt *rows;

	return report__prepare(timeline->report, &rows,
			       "SELECT pid, tid, %s AS start, symbol, event FROM samples_view\n"
			       "WHERE id > 0 AND to_ip_hex = '0'%s",
			       timeline->timed ? "time" : "id",
			       database__has_rows(timeline->report->database, "markers") ?
				       " AND id NOT IN (SELECT sample_id FROM markers)" :
				       "") ?:
		       timeline__print_rows(timeline, rows, print_sample);
}

static int timeline__print_markers(struct timeline *timeline)
{
	const char *clock = timeline->timed ? "time" : "sample_id";
	sqlite3_stmt *rows;
	int err;

	if (!database__has_rows(timeline->report->database, "markers"))
		return 0;
	err = report__prepare(timeline->report, &rows,
			      "SELECT pid, tid, %s AS start, text FROM markers_view\n"
			      "GROUP BY sample_id, time, tid, text ORDER BY min(id)",
			      clock) ?:
		      timeline__print_rows(timeline, rows, print_marker);
	return err ?: report__prepare(timeline->report, &rows,
				      "SELECT pid, tid, %s AS start, counter || ' of ' || tid, value\n"
				      "FROM markers_view WHERE value NOT NULL AND counter != ''",
				      clock) ?:
		      timeline__print_rows(timeline, rows, print_counter);
}

static int timeline__find_origin(struct timeline *timeline, bool has_calls)
{
	struct database *database = timeline->report->database;

	if (!database__has_rows(database, "samples"))
		return database__integer(database, &timeline->origin,
					 "SELECT min(call_time) FROM calls WHERE call_time > 0");
	return database__integer(
		database, &timeline->origin,
		"SELECT min(time) FROM (SELECT time FROM samples WHERE time > 0 LIMIT %d)",
		has_calls ? MOST_CALLS : -1);
}

static int timeline__choose_clock(struct timeline *timeline, bool has_calls)
{
	struct report *report = timeline->report;
	int64_t timed;
	int err = database__integer(report->database, &timed,
				    has_calls ?
					    "SELECT 1 FROM calls WHERE return_time > call_time" :
					    "SELECT 1 FROM samples WHERE time > 0");

	timeline->timed = timed;
	timeline->start = timed ? "c.call_time" : "c.call_id";
	/* perf gives no sample to the end of a call that was open when the trace ended. */
	timeline->end = timed ? "c.return_time" :
				"iif(c.return_id, c.return_id, (SELECT max(id) FROM samples))";
	if (err || timed)
		return err ?: timeline__find_origin(timeline, has_calls);
	if (report->options->duration_is_time)
		return report__lacks(report,
				     "this trace has no timestamps; give --min-duration in "
				     "branches, with no unit, or record with -e intel_pt//u");
	notice("this trace has no timestamps, so each sample or branch is shown as 1 us");
	return 0;
}

/* Without a limit from the user, the longest calls that a viewer can hold. */
static int timeline__choose_shortest(struct timeline *timeline, int64_t *shortest)
{
	struct report *report = timeline->report;
	int64_t calls;
	int err;

	*shortest = max(report->options->min_duration, 0);
	if (report->options->min_duration != REPORT_DEFAULT)
		return 0;
	err = database__integer(report->database, &calls, "SELECT count(*) - 1 FROM calls");
	if (err || calls <= MOST_CALLS)
		return err;
	err = database__integer(report->database, shortest,
				"SELECT %s - %s + 1 FROM calls c ORDER BY 1 DESC LIMIT 1 OFFSET %d",
				timeline->end, timeline->start, MOST_CALLS);
	if (!err)
		notice("of %" PRId64 " calls, those shorter than %" PRId64
		       " %s are left out; see --min-duration",
		       calls, *shortest, timeline->timed ? "ns" : "branches");
	return err;
}

static int timeline__print(struct timeline *timeline, bool has_calls, int64_t shortest)
{
	struct report *report = timeline->report;
	int err;

	if (!report->options->sql)
		fprintf(report->out,
			"{\"displayTimeUnit\":\"ns\",\"otherData\":{\"clock\":\"%s\","
			"\"origin\":\"%" PRId64 "\"},\"traceEvents\":[",
			timeline->timed ? "time" : "sample ids", timeline->origin);
	err = timeline__print_threads(timeline);
	if (!err)
		err = has_calls ? timeline__print_calls(timeline, shortest) :
				  timeline__print_samples(timeline);
	if (!err)
		err = timeline__print_markers(timeline);
	if (!err && !report->options->sql)
		fputs("\n]}\n", report->out);
	return err;
}

int report__timeline(struct report *report)
{
	bool has_calls = database__has_rows(report->database, "calls");
	struct timeline timeline = { .report = report };
	int64_t shortest = 0;
	int err;

	if (!has_calls && !database__has_rows(report->database, "samples"))
		return report__lacks(report, "has no calls and no samples; export it without "
					     "--no-samples or --totals-only");
	err = timeline__choose_clock(&timeline, has_calls);
	if (!err && has_calls)
		err = timeline__choose_shortest(&timeline, &shortest);
	else if (!err)
		notice("this trace has no calls, so its samples are shown, as instants");
	if (!err)
		err = timeline__print(&timeline, has_calls, shortest);
	for (size_t i = 0; i < MOST_TRACKS; i++)
		vector__free(&timeline.tracks[i].open);
	return err;
}
