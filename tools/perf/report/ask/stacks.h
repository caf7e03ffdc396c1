/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where each thread is at one moment. Every question gives a row for each frame, innermost first. */
#pragma once

#include "report/ask/question.h"

enum stack_column {
	STACK_PID,
	STACK_TID,
	STACK_NAME,
	STACK_STATE, /* "blocked", "running" or "exiting" */
	STACK_SYSCALL, /* NULL if it is in none, or if the trace does not say which */
	STACK_PATH,
	STACK_BLOCKED_TIME, /* so far; may be NULL */
	STACK_DEPTH, /* 0 in a thread's first row */
	STACK_FUNCTION, /* NULL if nothing is known of its stack */
	STACK_DSO,
	STACK_SOURCE, /* where the function stands; may be NULL */
	STACK_FLAGS,
};

/* In these, @depth is the most frames of a thread, or ALL_ROWS. */

/* Unless @with_ended, it leaves out the threads and processes that had ended by themselves. */
int stacks__at_end(struct question *question, bool with_ended, int64_t depth, sqlite3_stmt **rows);
int stacks__at_time(struct question *question, int64_t time, int64_t depth, sqlite3_stmt **rows);
/* In the longest system call of the scope, which is that of @call; or else at that call's start. */
int stacks__in_call(struct question *question, int64_t call, int64_t depth, sqlite3_stmt **rows);
