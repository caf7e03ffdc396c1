/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A report asks a question (report/ask/) and draws the answer (report/draw/). draw/ may use the
 * types of ask/, and ask/ uses nothing of draw/. The files beside this one join the two.
 *
 * With the "sql" option a report prints its query in place of the answer, ready for "query".
 */
#pragma once

#include "report/ask/lines.h"
#include "report/ask/subject.h"
#include "report/draw/listing.h"
#include "report/draw/quantity.h"
#include "report/scope/scope.h"

/* For a number that the user did not give. */
#define REPORT_DEFAULT (-1)
#define USUAL_ROWS 20

enum syscall_list { SYSCALLS_BY_NAME, SYSCALLS_FUTEXES, SYSCALLS_SLOWEST, SYSCALL_LISTS };

struct report_options {
	const char *database;
	const char *subject; /* a function's name, or NULL */
	const char *other; /* the database to compare with, or NULL */
	struct scope scope;
	const char *dso; /* NULL for all */
	const char
		*metric; /* "insns", "branches", "time" or "period"; NULL for the best there is */
	const char *sort; /* "self", "total" or "calls"; NULL for "self" */
	enum listing_format format;
	unsigned int syscall_list; /* SYSCALL_LISTS if the user chose none */
	bool sql, folded, inverted, disassemble;
	bool distrusts_paths; /* a file that the trace names is read only if it looks like source */
	bool with_totals; /* diff's JSON is an object with the totals, and not only its rows */

	/* These five may be REPORT_DEFAULT. */
	int64_t rows; /* 0 for all */
	int64_t depth;
	double percent_limit;
	double fail_above; /* percent */
	int64_t min_duration;
	bool duration_is_time; /* @min_duration came with a unit, and is in nanoseconds */
};

struct report {
	const struct report_options *options;
	struct question question;
	FILE *out;
	int64_t rows_listed; /* by the last report__list() */
	bool grew_too_much; /* the cost grew by more than the options' fail_above */
};

void report__init(struct report *report, const struct report_options *options,
		  struct database *database, FILE *out);
/* Turns on the scope's inlined frames if @subject, which may be NULL, was at @least so inlined. */
int report__reveal_subject(struct database *database, const char *subject, enum inlining least,
			   struct scope *scope);
/* Says so if the options' subject has inlined copies in @database, which the report leaves out. */
int report__note_if_inlined(const struct report_options *options, struct database *database);
/* The same, and of its clones too. @subject is what was found, and may be empty. */
int report__note_rest(const struct report_options *options, struct database *database,
		      const struct subject *subject);
/* Applies the options' scope. A report starts with this or the next. */
int report__enter_scope(struct report *report, unsigned int needs);
/* Applies @scope to the database of @question, and chooses the metric. */
int report__enter_totals(struct question *question, const struct scope *scope);
/* Opens a second database for @question. Close it even after a failure. */
int report__open_other(struct report *report, const char *path, struct database *other,
		       struct question *question);
/* The user's limit on rows, or else @usual. Either may be ALL_ROWS. */
int64_t report__row_limit(const struct report *report, int64_t usual);
/* Prints a question's rows, and finalizes @rows. Takes NULL, which --sql leaves. */
int report__list(struct report *report, sqlite3_stmt *rows);
/* A line of prose beside a table. With CSV and JSON it goes to standard error. */
void report__say(struct report *report, const char *format, ...) PRINTF_LIKE(2, 3);
/* Says what the subject costs, above a table. */
void report__introduce(struct report *report, const struct subject *subject);
