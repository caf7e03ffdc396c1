/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When things happened: the rows from which a timeline is drawn. */
#pragma once

#include "report/ask/question.h"

/* About as many as Perfetto shows comfortably. */
#define TIMELINE_MAX_CALLS 500000

/* Every query here begins with these columns, and has as many of them as apply. */
enum timeline_column {
	TIMELINE_PID,
	TIMELINE_TID,
	TIMELINE_START,
	TIMELINE_NAME,
	TIMELINE_DETAIL, /* a call's dso, a sample's event, or a counter's value */
	TIMELINE_END,
	TIMELINE_CALL_ID,
	TIMELINE_PARENT_ID,
};

struct timeline {
	struct question *question;
	bool has_calls, has_samples; /* what it shows; at least one holds */
	bool timed; /* the clock is in nanoseconds; otherwise it is the ids of samples */
	int64_t origin; /* the first time; 0 unless @timed */
	const char *start, *end; /* SQL for the clock at both ends of the call c */
};

/* Fails if the database has neither calls nor samples. */
int timeline__open(struct timeline *timeline, struct question *question);
/* Counts the calls, and finds the duration from which at most TIMELINE_MAX_CALLS are left. */
int timeline__fit_calls(const struct timeline *timeline, int64_t *count, int64_t *shortest);

int timeline__threads(const struct timeline *timeline, sqlite3_stmt **rows);
/* Thread by thread, and callers before their callees. */
int timeline__calls(const struct timeline *timeline, int64_t shortest, sqlite3_stmt **rows);
int timeline__samples(const struct timeline *timeline, sqlite3_stmt **rows);
/* For these two, *@rows is NULL if there are no markers. */
int timeline__markers(const struct timeline *timeline, sqlite3_stmt **rows);
int timeline__counters(const struct timeline *timeline, sqlite3_stmt **rows);
