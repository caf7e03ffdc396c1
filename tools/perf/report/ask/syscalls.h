/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions on system calls. A thread counts as blocked for as long as it is in one. */
#pragma once

#include "report/ask/question.h"

#define SYSCALL_ARG(column)                                                                    \
	"coalesce(', ' || CASE WHEN " column " BETWEEN -4095 AND 999999 THEN " column          \
	" WHEN " column " >> 12 = 0xfffff THEN " column " - 0x100000000 WHEN " column " THEN " \
	"printf('0x%%x', " column ") END, '')"
/* In SQL, the row of syscalls that is called s is a wait on the futex at its arg0. */
#define IS_FUTEX_WAIT                                                   \
	"(s.name = 'futex_wait' OR s.name IN ('futex', 'futex_time64')" \
	" AND s.arg1 & 127 IN (0, 6, 9, 11, 13))"
/* In a format for SQL, that row as "read(3, 0x7ffd1000, 512)". */
/* clang-format off */
#define SYSCALL_TEXT \
	"s.name || '(' || iif(" IS_FUTEX_WAIT ", printf('0x%%x, wait', s.arg0), substr(\n" \
	"  " SYSCALL_ARG("s.arg0") " ||\n  " SYSCALL_ARG("s.arg1") " ||\n" \
	"  " SYSCALL_ARG("s.arg2") " ||\n  " SYSCALL_ARG("s.arg3") " ||\n" \
	"  " SYSCALL_ARG("s.arg4") " ||\n  " SYSCALL_ARG("s.arg5") ", 3)) || ')'"
/* clang-format on */

/* In SQL, how long the row of calls that is called @call was blocked. */
#define BLOCKED_IN(call)                                                                      \
	"(SELECT coalesce(sum(duration), 0) FROM main.syscalls s WHERE s.thread_id = " call   \
	".thread_id\n        AND s.sample_id > " call ".call_id AND s.sample_id <= iif(" call \
	".return_id, " call ".return_id, 1 << 62))"
#define RUNNING_IN(call) "max(return_time - call_time - " BLOCKED_IN(call) ", 0)"

struct syscall_choice {
	const char *functions; /* only under these: SQL to follow IN, as a subject's ids; or NULL */
	int64_t from_time, to_time; /* durations count only within these; 0 for no bound */
	int64_t limit;
};

struct syscall_sum {
	int64_t calls, errors, time;
};

/* Fails, saying what to do, if the file has no system calls. */
int syscalls__check(struct database *database);
int syscalls__sum(struct database *database, const char *functions, struct syscall_sum *sum);

int syscalls__by_name(struct question *question, const struct syscall_choice *choice,
		      sqlite3_stmt **rows);
int syscalls__futexes(struct question *question, const struct syscall_choice *choice,
		      sqlite3_stmt **rows);
int syscalls__slowest(struct question *question, const struct syscall_choice *choice,
		      sqlite3_stmt **rows);
/* SQL for the part of a row's duration that lies between two times. The caller frees it. */
char *syscalls__duration_within(int64_t from_time, int64_t to_time);
