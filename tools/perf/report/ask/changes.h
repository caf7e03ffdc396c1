/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the cost of each function differs between two databases. */
#pragma once

#include "report/ask/question.h"

/* Chooses one metric for both, and makes @after known to the database of @before. */
int changes__prepare(struct question *before, struct question *after);
/* @sort is "self" or "total". */
int changes__list(struct question *before, const char *sort, int64_t limit, sqlite3_stmt **rows);
/* The total cost of a function, named as a subject is, together with its clones. */
int changes__total_of(struct question *question, const char *function, int64_t *total);
