// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/timeline.h"

/* A sample's to_ip may be a data address, so only its flags show that it is a branch. */
#define NO_BRANCH "(flags = 0 OR to_ip_hex = '0')"
/* Beside a trace's calls: not its branches, synth events or probe hits, which add no period. */
#define IS_RECORDED "flags = 0 AND event IN (SELECT event FROM event_totals_view)"

static int find_origin(struct timeline *timeline)
{
	struct database *database = timeline->question->database;

	/* A call that overlaps a part of the trace may begin before that part's first sample. */
	if (!database__has_rows(database, "samples") ||
	    (timeline->has_calls && database->is_partial))
		return database__integer(database, &timeline->origin,
					 "SELECT min(call_time) FROM calls WHERE call_time > 0");
	return database__integer(
		database, &timeline->origin,
		"SELECT min(time) FROM (SELECT time FROM samples WHERE time > 0 LIMIT %d)",
		timeline->has_calls ? TIMELINE_MAX_CALLS : ALL_ROWS);
}

int timeline__open(struct timeline *timeline, struct question *question)
{
	struct database *database = question->database;
	int64_t timed;
	int err;

	*timeline = (struct timeline){ question,
				       .has_calls = !database->has_chosen_event &&
						    database__has_rows(database, "calls") };
	if (!timeline->has_calls && !database__has_rows(database, "samples"))
		return database__lacks(
			database,
			database->is_partial ?
				"nothing ran in that part of the trace" :
				"has no calls and no samples; export it without --no-samples or --totals-only");
	err = database__integer(database, &timed,
				timeline->has_calls ?
					"SELECT 1 FROM calls WHERE return_time > call_time" :
					"SELECT 1 FROM samples WHERE time > 0");
	if (err)
		return err;
	timeline->has_samples = !timeline->has_calls ||
				database__has_rows(database, "event_totals");
	timeline->timed = timed;
	if (timed) {
		timeline->start = "c.call_time";
		timeline->end = "c.return_time";
		return find_origin(timeline);
	}
	timeline->start = "c.call_id";
	/* A call that was open when the trace ended has no sample for its return. */
	timeline->end = "iif(c.return_id, c.return_id, (SELECT max(id) FROM main.samples))";
	return 0;
}

int timeline__fit_calls(const struct timeline *timeline, int64_t *count, int64_t *shortest)
{
	struct database *database = timeline->question->database;
	int err = database__integer(database, count, "SELECT count(*) FROM calls WHERE id > 0");

	*shortest = 0;
	if (err || *count <= TIMELINE_MAX_CALLS)
		return err;
	return database__integer(
		database, shortest,
		"SELECT %s - %s + 1 FROM calls c ORDER BY 1 DESC LIMIT 1 OFFSET %d", timeline->end,
		timeline->start, TIMELINE_MAX_CALLS);
}

int timeline__threads(const struct timeline *timeline, sqlite3_stmt **rows)
{
	return question__prepare(timeline->question, rows,
				 "SELECT pid, tid, max(comm_id) AS comm_id, command\n"
				 "FROM comm_threads_view WHERE thread_id > 0 GROUP BY pid, tid");
}

int timeline__calls(const struct timeline *timeline, int64_t shortest, sqlite3_stmt **rows)
{
	return question__prepare(
		timeline->question, rows,
		"SELECT t.pid, t.tid, %s AS start, y.name, y.dso,\n"
		"       %s AS finish, c.id, c.parent_id\n"
		"FROM calls c CROSS JOIN threads t ON t.id = c.thread_id\n"
		"CROSS JOIN main.call_paths p ON p.id = c.call_path_id\n"
		"LEFT JOIN symbols_view y ON y.id = p.symbol_id\n"
		"WHERE c.id > 0 AND finish - start >= %lld\n"
		"ORDER BY t.pid, t.tid, start, finish DESC, c.call_id, c.call_path_id",
		timeline->start, timeline->end, (long long)shortest);
}

static bool has_markers(const struct timeline *timeline)
{
	return database__has_rows(timeline->question->database, "markers");
}

int timeline__samples(const struct timeline *timeline, sqlite3_stmt **rows)
{
	return question__prepare(
		timeline->question, rows,
		"SELECT pid, tid, %s AS start, symbol, event FROM samples_view\n"
		"WHERE id > 0 AND %s%s",
		timeline->timed ? "time" : "id", timeline->has_calls ? IS_RECORDED : NO_BRANCH,
		has_markers(timeline) ? " AND id NOT IN (SELECT sample_id FROM markers)" : "");
}

int timeline__markers(const struct timeline *timeline, sqlite3_stmt **rows)
{
	*rows = NULL;
	if (!has_markers(timeline))
		return 0;
	return question__prepare(timeline->question, rows,
				 "SELECT pid, tid, %s AS start, text FROM markers_view\n"
				 "GROUP BY sample_id, time, tid, text ORDER BY min(id)",
				 timeline->timed ? "time" : "sample_id");
}

int timeline__counters(const struct timeline *timeline, sqlite3_stmt **rows)
{
	*rows = NULL;
	if (!has_markers(timeline))
		return 0;
	return question__prepare(timeline->question, rows,
				 "SELECT pid, tid, %s AS start, counter || ' of ' || tid, value\n"
				 "FROM markers_view WHERE value NOT NULL AND counter != ''",
				 timeline->timed ? "time" : "sample_id");
}
