/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A report is an SQL query and a way to show its rows. With the "sql" option the
 * query is printed in place of the answer, complete and ready for "query".
 */
#pragma once

#include "report/ask/listing.h"

#define REPORT_DEFAULT (-1)

struct report_options {
	const char *database;
	const char *subject; /* a function's name, or diff's other database */
	const char *dso;
	/* "insns", "branches", "time" or "period"; NULL for the best there is. */
	const char *metric;
	const char *sort; /* "self", "total" or "calls"; NULL for "self" */
	enum listing_format format;
	bool sql, folded;

	/* These four may be REPORT_DEFAULT. */
	int64_t rows; /* 0 for all */
	int64_t depth;
	double percent_limit;
	int64_t min_duration;
	bool duration_is_time; /* it came with a unit, and is in nanoseconds */
};

struct report {
	const struct report_options *options;
	struct database *database;
	FILE *out;
	const char *metric; /* these two are set by report__choose_metric() */
	int64_t whole;
};

int report__top(struct report *report);
int report__tree(struct report *report);
int report__callers(struct report *report);
int report__callees(struct report *report);
int report__loops(struct report *report);
int report__aborts(struct report *report);
int report__markers(struct report *report);
int report__diff(struct report *report);
int report__flamegraph(struct report *report);
int report__timeline(struct report *report);

/* The rest is for the reports themselves. */

/* In SQL, "file:line" of the table that is called f. */
#define SOURCE_OF_F "nullif(f.file, '') || ':' || f.line"

/* A number with its unit, for prose. */
struct quantity {
	char text[64];
};

/* Fails, saying what to do, if the database has no totals or lacks the metric asked for. */
int report__choose_metric(struct report *report);
/* Whether the metric comes from samples, which count no calls. */
bool report__is_sampled(const struct report *report);
/* "instructions" for "insns". */
const char *report__unit(const struct report *report);
/* "1,234 instructions", or "1.23 ms". */
struct quantity report__cost(const struct report *report, int64_t cost);
/* @one and @many are formats, such as "%s call" and "%s calls". */
struct quantity quantity__count(int64_t count, const char *one, const char *many);
/* For LIMIT. */
long long report__row_limit(const struct report *report, int64_t usual);
/* Fails with "DATABASE: ...". */
#define report__lacks(report, ...) (report__describe_lack(report, __VA_ARGS__), -ENODATA)
void report__describe_lack(struct report *report, const char *format, ...) PRINTF_LIKE(2, 3);

/*
 * These take sqlite3_mprintf()'s format, in which '$' stands for the metric: "total_$".
 * The statement is NULL where its SQL was printed.
 */
int report__prepare(struct report *report, sqlite3_stmt **statement, const char *format, ...);
/* Returns the number of rows, or -errno. */
int64_t report__list(struct report *report, const char *format, ...);
/* Styles follow from names: "self_pct", "total_time", "source". */
void report__describe_column(struct column *column);

/* A line of prose beside a table. With CSV and JSON it goes to standard error. */
void report__say(struct report *report, const char *format, ...) PRINTF_LIKE(2, 3);
void report__warn_if_incomplete(struct database *database);
