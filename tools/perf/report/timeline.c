// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/draw/trace_events.h"
#include "report/reports.h"

struct timeline_report {
	struct timeline timeline;
	struct trace_events events; /* unused with --sql, when no question returns rows */
};

typedef int add_event_t(struct trace_events *events, sqlite3_stmt *row);

/* Finalizes @rows. */
static int add_rows(struct timeline_report *report, sqlite3_stmt *rows, add_event_t *add)
{
	int err = 0;

	while (database__next_row(report->timeline.question->database, rows, &err))
		err = ferror(report->events.out) ? -EIO : add(&report->events, rows);
	sqlite3_finalize(rows);
	return err;
}

static int add_answer(struct timeline_report *report,
		      int (*ask)(const struct timeline *, sqlite3_stmt **), add_event_t *add)
{
	sqlite3_stmt *rows;

	return ask(&report->timeline, &rows) ?: add_rows(report, rows, add);
}

static int add_calls(struct timeline_report *report, int64_t shortest)
{
	sqlite3_stmt *rows;

	return timeline__calls(&report->timeline, shortest, &rows) ?:
		       add_rows(report, rows, trace_events__add_call);
}

static int add_events(struct timeline_report *report, int64_t shortest)
{
	int err = add_answer(report, timeline__threads, trace_events__add_thread);

	if (err)
		return err;
	if (report->timeline.has_calls)
		err = add_calls(report, shortest);
	if (!err && report->timeline.has_samples)
		err = add_answer(report, timeline__samples, trace_events__add_sample);
	if (err)
		return err;
	return add_answer(report, timeline__markers, trace_events__add_marker) ?:
		       add_answer(report, timeline__counters, trace_events__add_counter);
}

/* Finds the duration of the shortest call to show, and tells the user what to expect. */
static int choose_calls(const struct timeline *timeline, const struct report_options *options,
			int64_t *shortest)
{
	int64_t calls;
	int err;

	*shortest = max(options->min_duration, 0);
	if (!timeline->timed && options->duration_is_time)
		return database__lacks(timeline->question->database,
				       "this trace has no timestamps; give --min-duration in "
				       "branches, with no unit, or record with -e intel_pt//u");
	if (!timeline->timed)
		notice("this trace has no timestamps, so each sample or branch is shown as 1 us");
	if (!timeline->has_calls)
		notice("this trace has no calls, so its samples are shown, as instants");
	if (!timeline->has_calls || options->min_duration != REPORT_DEFAULT)
		return 0;
	err = timeline__fit_calls(timeline, &calls, shortest);
	if (!err && calls > TIMELINE_MAX_CALLS)
		notice("of %lld calls, those shorter than %lld %s are left out; see --min-duration",
		       (long long)calls, (long long)*shortest, timeline->timed ? "ns" : "branches");
	return err;
}

int report__timeline(struct report *report)
{
	struct timeline_report state = {};
	int64_t shortest;
	int err = report__enter_scope(report, SCOPE_ROWS);

	if (!err)
		err = timeline__open(&state.timeline, &report->question) ?:
			      choose_calls(&state.timeline, report->options, &shortest);
	if (err)
		return err;
	if (report->options->sql)
		return add_events(&state, shortest);
	trace_events__begin(&state.events, report->out, &state.timeline);
	err = add_events(&state, shortest);
	if (!err)
		trace_events__end(&state.events);
	trace_events__free(&state.events);
	return err;
}
