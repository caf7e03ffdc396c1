/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The system calls of a scope, and the time that they take. */
#pragma once

#include "report/scope/rows.h"

/* Hides syscalls, syscall_totals and last_stacks. For a call, temp.call_paths must exist. */
int blocked_time__hide_others(const struct scope_rows *rows);
/* Rows of a call path's id and its time. For a call, they may include other coroutines' paths. */
int blocked_time__by_path(const struct scope_rows *rows, sqlite3_stmt **paths);
