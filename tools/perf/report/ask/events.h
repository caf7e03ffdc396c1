/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions on single events. They need no metric. */
#pragma once

#include "report/ask/question.h"

/* Aborted transactions, by function and cause. */
int events__aborts(struct question *question, int64_t limit, sqlite3_stmt **rows);
/* A row for each marker and counter. */
int events__markers(struct question *question, int64_t limit, sqlite3_stmt **rows);
