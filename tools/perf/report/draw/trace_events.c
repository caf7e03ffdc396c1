// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/draw/trace_events.h"

#include <inttypes.h>

#include "report/draw/quote.h"

#define FIRST_SPARE_TID 0x40000000

static void print_time(struct trace_events *events, const char *key, int64_t from, int64_t to)
{
	uint64_t ticks = to > from ? (uint64_t)to - (uint64_t)from : 0;

	if (events->timed)
		fprintf(events->out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ticks / 1000,
			ticks % 1000);
	else
		fprintf(events->out, ",\"%s\":%" PRIu64, key, ticks);
}

static void begin_event(struct trace_events *events, char phase, int64_t pid, int64_t tid,
			const char *name)
{
	FILE *out = events->out;

	fprintf(out, "%s\n{\"ph\":\"%c\",\"pid\":%" PRId64 ",\"tid\":%" PRId64 ",\"name\":",
		events->count++ ? "," : "", phase, pid, tid);
	quote__json(out, value__text(name));
}

static void end_event(struct trace_events *events, const char *key, struct value value)
{
	FILE *out = events->out;

	fputs(",\"args\":{", out);
	quote__json(out, value__text(key));
	fputc(':', out);
	quote__json(out, value);
	fputs("}}", out);
}

static void begin_row(struct trace_events *events, char phase, sqlite3_stmt *row, int64_t tid,
		      const char *name)
{
	begin_event(events, phase, sqlite3_column_int64(row, TIMELINE_PID), tid, name);
	print_time(events, "ts", events->origin, sqlite3_column_int64(row, TIMELINE_START));
}

int trace_events__add_thread(struct trace_events *events, sqlite3_stmt *row)
{
	int64_t pid = sqlite3_column_int64(row, TIMELINE_PID),
		tid = sqlite3_column_int64(row, TIMELINE_TID);

	for (int process = 0; process <= (pid == tid); process++) {
		begin_event(events, 'M', pid, tid, process ? "process_name" : "thread_name");
		end_event(events, "name", value__text(statement__text(row, TIMELINE_NAME)));
	}
	return 0;
}

static struct track *add_track(struct trace_events *events)
{
	struct track *track = &events->tracks[events->track_count];
	char name[64];

	track->open.count = 0;
	track->tid = events->tid;
	if (!events->track_count++)
		return track;
	track->tid = FIRST_SPARE_TID + events->spare_tids++;
	snprintf(name, sizeof(name), "thread %" PRId64 ", stack %zu", events->tid,
		 events->track_count);
	begin_event(events, 'M', events->pid, track->tid, "thread_name");
	end_event(events, "name", value__text(name));
	return track;
}

/* Its caller's track if the slice fits there; otherwise the first on which it does. */
static struct track *find_track(struct trace_events *events, int64_t start, int64_t end,
				int64_t parent)
{
	struct track *fitting = NULL;

	for (size_t i = 0; i < events->track_count; i++) {
		struct track *track = &events->tracks[i];

		while (track->open.count && vector__last(&track->open)->end <= start &&
		       vector__last(&track->open)->end < end)
			track->open.count--;
		if (track->open.count && vector__last(&track->open)->end < end)
			continue;
		if (track->open.count && vector__last(&track->open)->id == parent)
			return track;
		fitting = fitting ?: track;
	}
	if (fitting || events->track_count == MAX_TRACKS)
		return fitting ?: &events->tracks[MAX_TRACKS - 1];
	return add_track(events);
}

int trace_events__add_call(struct trace_events *events, sqlite3_stmt *row)
{
	int64_t pid = sqlite3_column_int64(row, TIMELINE_PID),
		tid = sqlite3_column_int64(row, TIMELINE_TID);
	int64_t start = sqlite3_column_int64(row, TIMELINE_START),
		end = sqlite3_column_int64(row, TIMELINE_END);
	struct track *track;

	if (pid != events->pid || tid != events->tid)
		events->track_count = 0;
	events->pid = pid;
	events->tid = tid;
	track = find_track(events, start, end, sqlite3_column_int64(row, TIMELINE_PARENT_ID));
	begin_row(events, 'X', row, track->tid, statement__text(row, TIMELINE_NAME));
	print_time(events, "dur", max(start, events->origin), end);
	end_event(events, "dso", statement__value(row, TIMELINE_DETAIL));
	return vector__push(&track->open,
			    (struct slice){ sqlite3_column_int64(row, TIMELINE_CALL_ID), end });
}

static void print_instant(struct trace_events *events, sqlite3_stmt *row, const char *category)
{
	begin_row(events, 'i', row, sqlite3_column_int64(row, TIMELINE_TID),
		  statement__text(row, TIMELINE_NAME));
	fprintf(events->out, ",\"s\":\"t\",\"cat\":\"%s\"", category);
}

int trace_events__add_sample(struct trace_events *events, sqlite3_stmt *row)
{
	print_instant(events, row, "sample");
	end_event(events, "event", statement__value(row, TIMELINE_DETAIL));
	return 0;
}

int trace_events__add_marker(struct trace_events *events, sqlite3_stmt *row)
{
	print_instant(events, row, "marker");
	fputc('}', events->out);
	return 0;
}

int trace_events__add_counter(struct trace_events *events, sqlite3_stmt *row)
{
	begin_row(events, 'C', row, sqlite3_column_int64(row, TIMELINE_TID),
		  statement__text(row, TIMELINE_NAME));
	end_event(events, "value", statement__value(row, TIMELINE_DETAIL));
	return 0;
}

void trace_events__begin(struct trace_events *events, FILE *out, const struct timeline *timeline)
{
	*events = (struct trace_events){ .out = out,
					 .timed = timeline->timed,
					 .origin = timeline->origin };
	fprintf(out,
		"{\"displayTimeUnit\":\"ns\",\"otherData\":{\"clock\":\"%s\","
		"\"origin\":\"%" PRId64 "\"},\"traceEvents\":[",
		timeline->timed ? "time" : "sample ids", timeline->origin);
}

void trace_events__end(struct trace_events *events)
{
	fputs("\n]}\n", events->out);
}

void trace_events__free(struct trace_events *events)
{
	for (size_t i = 0; i < MAX_TRACKS; i++)
		vector__free(&events->tracks[i].open);
}
