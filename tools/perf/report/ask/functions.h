/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions that one small table of totals answers. All need the metric to be chosen. */
#pragma once

#include "report/ask/subject.h"

enum neighbours { CALLERS, CALLEES };

/* @sort is "self", "total" or "calls". @dso may be NULL; "libc" will do for libc.so.6. */
int functions__top(struct question *question, const char *sort, const char *dso, int64_t limit,
		   sqlite3_stmt **rows);
/* Fails for samples that have no call chains. */
int functions__check_edges(struct question *question);
int functions__neighbours(struct question *question, const struct subject *subject,
			  enum neighbours which, int64_t limit, sqlite3_stmt **rows);
int functions__loops(struct question *question, const char *dso, int64_t limit,
		     sqlite3_stmt **rows);
