/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Trace-event JSON, for Perfetto and chrome://tracing. Calls are slices; markers and samples are
 * instants. Times count from the trace's start, because a reader's doubles cannot hold every
 * nanosecond of a wall clock. Without timestamps, each sample is shown as one microsecond.
 */
#pragma once

#include "base/vector.h"
#include "report/ask/timeline.h"

#define MAX_TRACKS 256

struct slice {
	int64_t id, end; /* of the call */
};

/* Slices on one track must nest. A coroutine's do not, and go on further tracks of the thread. */
struct track {
	VECTOR(struct slice) open; /* outermost first */
	int64_t tid; /* made up, for all but the thread's first track */
};

struct trace_events {
	FILE *out;
	bool timed;
	int64_t origin;
	int64_t count; /* of events written */
	int64_t spare_tids; /* how many were made up */
	int64_t pid, tid; /* of the thread whose calls are being written */
	struct track tracks[MAX_TRACKS];
	size_t track_count; /* those that this thread uses */
};

void trace_events__begin(struct trace_events *events, FILE *out, const struct timeline *timeline);
/* Each takes a row of the like-named question in ask/timeline.h. */
int trace_events__add_thread(struct trace_events *events, sqlite3_stmt *row);
int trace_events__add_call(struct trace_events *events, sqlite3_stmt *row);
int trace_events__add_sample(struct trace_events *events, sqlite3_stmt *row);
int trace_events__add_marker(struct trace_events *events, sqlite3_stmt *row);
int trace_events__add_counter(struct trace_events *events, sqlite3_stmt *row);
void trace_events__end(struct trace_events *events);
void trace_events__free(struct trace_events *events);
