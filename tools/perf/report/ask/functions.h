/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions that one small table of totals answers. All need the metric to be chosen. */
#pragma once

#include "report/ask/subject.h"

enum outline_column {
	OUTLINE_IS_EDGE, /* then the function in the row is a callee of the last that was not */
	OUTLINE_ID,
	OUTLINE_NAME,
	OUTLINE_DSO,
	OUTLINE_FILE,
	OUTLINE_LINE,
	OUTLINE_CALLS,
	OUTLINE_COST, /* a function's self, or an edge's total */
};

enum neighbours { CALLERS, CALLEES };

/* Makes a condition to append to a WHERE clause, or NULL for no @dso. The caller frees it. */
int functions__dso_condition(struct question *question, const char *dso, char **condition);
/* @sort is "self", "total" or "calls". @dso may be NULL; "libc" will do for libc.so.6. */
int functions__top(struct question *question, const char *sort, const char *dso, int64_t limit,
		   sqlite3_stmt **rows);
/* Fails for samples that have no call chains. */
int functions__check_edges(struct question *question);
int functions__neighbours(struct question *question, const struct subject *subject,
			  enum neighbours which, int64_t limit, sqlite3_stmt **rows);
/* Each function, followed by its calls of others. The columns are an enum outline_column. */
int functions__outline(struct question *question, sqlite3_stmt **rows);
int functions__loops(struct question *question, const char *dso, int64_t limit,
		     sqlite3_stmt **rows);
