/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * report/ask/ holds the questions that reports ask of a database. It formats nothing: most
 * questions hand back a prepared statement, which the caller steps through and finalizes.
 *
 *   metric    the kind of cost that is counted: instructions, branches, time or period
 *   whole     the cost of the whole trace, in the metric
 *   subject   the function that the user named (subject.h)
 */
#pragma once

#include <stdio.h>

#include "report/ask/database.h"

/* In SQL, "file:line" of the table that is called f. */
#define SOURCE_OF_F "nullif(f.file, '') || coalesce(':' || f.line, '')"
/* In SQL, the name of y, a row of symbols_view. "[its dso]" says more than "unknown". */
#define NAME_OR_DSO "iif(y.name = 'unknown', '[' || trim(y.dso, '[]') || ']', y.name)"
/* In SQL, a row of samples that is a branch of a trace. */
#define IS_TRACED_BRANCH \
	"flags != 0 AND evsel_id IN (SELECT id FROM selected_events WHERE name GLOB 'branches*')"
/* In SQL, a row of selected_events that is neither branches, a marker, nor a counter read with one. */
#define ADDS_PERIOD                                                           \
	"id > 0 AND name NOT GLOB 'branches*' AND name NOT GLOB '*perf_db*' " \
	"AND name != 'perf:perf_marker' AND name NOT GLOB '*/inherit/' "      \
	"AND name NOT IN (SELECT counter FROM main.markers WHERE counter NOT NULL LIMIT 100)"
/* As a limit on the number of rows. */
#define ALL_ROWS (-1)

struct metric {
	const char *name; /* as it ends a column's name: "insns" in "self_insns" */
	const char *unit; /* "instructions" */
	const char *phrase; /* a format for one cost: "%s instructions" */
	const char *recorded_by; /* what kind of recording has it */
};

struct question {
	struct database *database;
	const char *wanted_metric; /* a metric's name; NULL for the most exact that the trace has */
	FILE *sql_out; /* unless NULL, queries are printed here, and their statements are NULL */
	bool lists_ids; /* a list of functions starts with a column of their ids */

	/* Valid after question__choose_metric(). */
	const struct metric *metric;
	int64_t whole; /* above 0 */
};

/* The event that the totals count. NULL in the first release's databases. */
#define PERIOD_EVENT_ID "(SELECT value FROM trace_info WHERE key = 'period_event_id')"

/*
 * A subquery of the id and name of each event that was sampled. Events that share a name are
 * called NAME#ID. It needs the table of markers.
 */
const char *question__sampled_events(struct database *database);
/* Fails, saying what to do, if the database has no totals or lacks the wanted metric. */
int question__choose_metric(struct question *question);
/* Whether the metric comes from samples, which count no calls. */
bool question__is_sampled(const struct question *question);
bool question__is_timed(const struct question *question);
/* Whether the metric comes from samples that have no call chains. */
bool question__lacks_call_chains(const struct question *question);
/* Says so if the totals cover more than the rows that the export kept. */
int question__note_if_filtered(const struct question *question);

/* Takes sqlite3_mprintf()'s format, in which '$' stands for the metric's name: "total_$". */
int question__prepare(struct question *question, sqlite3_stmt **statement, const char *format, ...);
