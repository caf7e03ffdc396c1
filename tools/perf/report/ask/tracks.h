/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What is needed to draw any part of a timeline at once: its axes, an index of the calls, and the
 * other things that happened to each thread. slices.h finds the calls.
 */
#pragma once

#include "base/hash.h"
#include "report/ask/call_index.h"

/* A double holds every integer up to this. */
#define MAX_POSITION 9e15
#define TRACKS_LACKING \
	"this has no single calls and no samples; export it without --no-samples or --totals-only"

struct axis {
	const char *name;
	enum call_clock clock;
	int64_t origin, length; /* a position is the clock less the origin */
};

/* A part of the timeline, as it is on a screen. */
struct viewport {
	const struct axis *axis;
	double from, to; /* positions */
	double width; /* pixels */
	VECTOR(int64_t) threads; /* ascending ids */
};

enum event_kind { EVENT_SYSCALLS, EVENT_MARKERS, EVENT_GAPS, EVENT_SAMPLES, EVENT_KINDS };

struct event {
	int64_t thread, time, duration, sample;
	int64_t key; /* the id of its row; for a sample, that of its function */
};

/* Events that start in the same pixel. */
struct event_group {
	const struct event *longest;
	size_t count;
};

struct event_groups {
	struct event_group *items;
	size_t count, capacity;
};

struct tracks {
	struct database *database;
	struct axis axes[CLOCK_COUNT]; /* time comes first, if the trace has it */
	size_t axis_count;
	struct call_index calls;
	VECTOR(struct event) events[EVENT_KINDS]; /* by thread, then in order */
	struct hash paths; /* for slices.c: the depth and function of those that were drawn */
	struct arena memory;
};

/* *@opened is NULL after a failure, which is -ENODATA if there is nothing to draw. */
int tracks__open(struct tracks **opened, struct database *database);
/* Takes NULL. */
void tracks__close(struct tracks *tracks);
/* Appends to @groups. Thread 0 has the events whose thread is not known. */
int tracks__group_events(const struct tracks *tracks, enum event_kind kind, int64_t thread,
			 const struct viewport *viewport, struct event_groups *groups);

static inline int64_t event__start(const struct event *event, const struct axis *axis)
{
	return axis->clock == CLOCK_OF_TIME ? event->time : event->sample;
}

static inline int64_t event__end(const struct event *event, const struct axis *axis)
{
	return axis->clock == CLOCK_OF_TIME ? event->time + event->duration : event->sample;
}
