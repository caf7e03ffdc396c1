// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/tracks.h"

#include <math.h>

#include "base/search.h"
#include "report/ask/question.h"

/* A damaged database may hold any number. Sums of two of these do not overflow. */
#define MAX_CLOCK (INT64_MAX / 4)
/* The calls are numbered nearly in order of time, so the earliest is among these. */
#define FIRST_CALLS 1000

/* A gap lasts until its thread's next branch. Finding that is slow, so only the first gaps get a length. */
#define GAP_DURATION                                                                                 \
	"iif(id <= 100 AND time AND kind IN ('lost-data', 'overflow'), (SELECT time FROM samples s " \
	"WHERE id BETWEEN sample_id + 1 AND sample_id + 100000 AND s.thread_id = e.thread_id "       \
	"ORDER BY id) - time, 0)"

static int64_t clock_value(sqlite3_stmt *row, int column)
{
	int64_t value = sqlite3_column_int64(row, column);

	return min(max(value, 0), MAX_CLOCK);
}

/* The columns are those of a struct event. *@rows is NULL if the database has none. */
static int query_events(struct database *database, enum event_kind kind, sqlite3_stmt **rows)
{
	static const char *const queries[][2] = {
		[EVENT_SYSCALLS] = { "syscalls",
				     "SELECT thread_id, time, duration, sample_id, id FROM syscalls" },
		[EVENT_MARKERS] = { "markers",
				    "SELECT thread_id, time, 0, sample_id, min(id) FROM markers "
				    "GROUP BY sample_id, time, thread_id, text" },
		[EVENT_GAPS] = { "trace_errors", "SELECT thread_id, time, " GAP_DURATION
						 ", sample_id, id FROM trace_errors e" },
	};
	char *events = NULL;
	int err = 0;

	*rows = NULL;
	if (kind != EVENT_SAMPLES)
		return database__has_table(database, queries[kind][0]) ?
			       database__prepare(database, rows, queries[kind][1], NULL) :
			       0;
	if (database__has_table(database, "markers"))
		err = database__text(database, &events, "SELECT group_concat(id) FROM %s",
				     question__sampled_events(database));
	if (events && *events)
		err = database__query(database, rows,
				      "SELECT thread_id, time, 0, id, symbol_id FROM main.samples "
				      "WHERE evsel_id IN (%s) AND flags = 0",
				      events);
	sqlite3_free(events);
	return err;
}

static int by_thread_and_time(const void *a, const void *b)
{
	const struct event *left = a, *right = b;

	return three_way(left->thread, right->thread)	  ?:
		       three_way(left->time, right->time) ?:
							    three_way(left->sample, right->sample);
}

static void stretch__include(struct stretch *stretch, int64_t first, int64_t last)
{
	if (first > 0)
		stretch->first = min(stretch->first, first);
	stretch->last = max(stretch->last, last);
}

static int load_events(struct tracks *tracks, enum event_kind kind, struct stretch *extents)
{
	sqlite3_stmt *row;
	int err = query_events(tracks->database, kind, &row);

	while (database__next_row(tracks->database, row, &err)) {
		struct event event = { sqlite3_column_int64(row, 0), clock_value(row, 1),
				       clock_value(row, 2), clock_value(row, 3),
				       sqlite3_column_int64(row, 4) };

		/* A trace with no clock has no axis of time, whatever times its other rows have. */
		if (!tracks->calls.last[CLOCK_OF_SAMPLES] || tracks->calls.last[CLOCK_OF_TIME])
			stretch__include(&extents[CLOCK_OF_TIME], event.time,
					 event.time + event.duration);
		stretch__include(&extents[CLOCK_OF_SAMPLES], event.sample, event.sample);
		err = vector__push(&tracks->events[kind], event);
	}
	sqlite3_finalize(row);
	vector__sort(&tracks->events[kind], by_thread_and_time);
	return err;
}

static int load_calls(struct tracks *tracks, struct stretch *extents)
{
	int64_t *last = tracks->calls.last, first = 0;
	int err;

	if (!database__has_rows(tracks->database, "calls"))
		return 0;
	err = call_index__open(&tracks->calls, tracks->database);
	/* A stripe's times include those of its markers, which have one even if the calls do not. */
	if (!err && tracks->calls.store)
		err = database__integer(
			tracks->database, &last[CLOCK_OF_TIME],
			"SELECT iif(total_time, %lld, 0) FROM main.call_path_totals WHERE id = 1",
			(long long)last[CLOCK_OF_TIME]);
	if (!err && last[CLOCK_OF_TIME] > 0)
		err = database__integer(
			tracks->database, &first,
			"SELECT min(call_time) FROM (SELECT call_time FROM main.calls "
			"WHERE call_time > 0 LIMIT %d)",
			FIRST_CALLS);
	stretch__include(&extents[CLOCK_OF_TIME], min(first, MAX_CLOCK),
			 min(last[CLOCK_OF_TIME], MAX_CLOCK));
	stretch__include(&extents[CLOCK_OF_SAMPLES], 1, min(last[CLOCK_OF_SAMPLES], MAX_CLOCK));
	return err;
}

static int tracks__load(struct tracks *tracks)
{
	struct stretch extents[CLOCK_COUNT] = { { INT64_MAX, 0 }, { INT64_MAX, 0 } };
	const struct stretch *time = &extents[CLOCK_OF_TIME], *samples = &extents[CLOCK_OF_SAMPLES];
	int err = load_calls(tracks, extents);
	bool has_calls = tracks->calls.database;

	for (enum event_kind kind = 0; !err && kind < EVENT_KINDS; kind++)
		err = load_events(tracks, kind, extents);
	if (err)
		return err;
	if (!has_calls && !tracks->events[EVENT_SAMPLES].count &&
	    !tracks->events[EVENT_MARKERS].count)
		return database__lacks(tracks->database, TRACKS_LACKING);
	if (time->first <= time->last)
		tracks->axes[tracks->axis_count++] = (struct axis){
			"time", CLOCK_OF_TIME, time->first, max(time->last - time->first, 1)
		};
	if (has_calls || !tracks->axis_count)
		tracks->axes[tracks->axis_count++] =
			(struct axis){ has_calls ? "branches" : "samples", CLOCK_OF_SAMPLES, 0,
				       max(samples->last, 1) };
	return 0;
}

int tracks__open(struct tracks **opened, struct database *database)
{
	struct tracks *tracks = calloc(1, sizeof(*tracks));
	int err = -ENOMEM;

	if (tracks) {
		tracks->database = database;
		err = tracks__load(tracks);
	}
	if (err)
		tracks__close(tracks);
	*opened = err ? NULL : tracks;
	return err;
}

void tracks__close(struct tracks *tracks)
{
	if (!tracks)
		return;
	call_index__close(&tracks->calls);
	for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++)
		vector__free(&tracks->events[kind]);
	hash__free(&tracks->paths);
	arena__free(&tracks->memory);
	free(tracks);
}

static size_t first_of_thread(const struct event *events, size_t count, int64_t thread)
{
	return first_where(i, count, events[i].thread >= thread);
}

int tracks__group_events(const struct tracks *tracks, enum event_kind kind, int64_t thread,
			 const struct viewport *viewport, struct event_groups *groups)
{
	const struct event *events = tracks->events[kind].items;
	double pixel = max((viewport->to - viewport->from) / viewport->width, 1), group_end = 0;
	const struct axis *axis = viewport->axis;
	size_t count = tracks->events[kind].count, earlier = groups->count;

	for (size_t i = first_of_thread(events, count, thread);
	     i < count && events[i].thread == thread; i++) {
		double start = (double)(event__start(&events[i], axis) - axis->origin);
		struct event_group *group;

		if (start > viewport->to ||
		    (double)(event__end(&events[i], axis) - axis->origin) < viewport->from)
			continue;
		if (groups->count == earlier || start >= group_end) {
			group_end = (floor(start / pixel) + 1) * pixel;
			if (vector__push(groups, (struct event_group){ .longest = &events[i] }))
				return -ENOMEM;
		}
		group = vector__last(groups);
		group->count++;
		if (events[i].duration > group->longest->duration)
			group->longest = &events[i];
	}
	return 0;
}
