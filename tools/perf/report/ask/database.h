/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A database, opened so that no statement can write to it or to any other file. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/value.h"

struct database {
	sqlite3 *sqlite; /* may be NULL after a failure to open */
	const char *path;
	struct error *error; /* where every failure is described */
	bool has_noted_folding; /* the user was told that functions share their code */

	/* Set by a scope (report/scope/scope.h). */
	bool is_rebuilt; /* the totals are not the file's own */
	bool is_partial; /* they cover only some calls, threads or time */
	bool is_estimate; /* they come from a sample of the calls */
	bool has_chosen_event;
	const char *time_part; /* "running" or "blocked" if time counts only that; else NULL */
};

/* Takes perf's own databases too. Close it even after a failure. */
int database__open(struct database *database, const char *path, struct error *error);
void database__close(struct database *database);

/*
 * Prepares the first statement of @sql; it is NULL if there are only comments.
 * @rest, unless NULL, is left at the next one.
 */
int database__prepare(struct database *database, sqlite3_stmt **statement, const char *sql,
		      const char **rest);
/* 1 at a row, 0 at the end, or -errno. */
int database__step(struct database *database, sqlite3_stmt *statement);
/* For loops. False at the end, if @statement is NULL, or if *@err is or becomes a failure. */
bool database__next_row(struct database *database, sqlite3_stmt *statement, int *err);

/* These two take sqlite3_mprintf()'s format. The statement is NULL after a failure. */
int database__query(struct database *database, sqlite3_stmt **statement, const char *format, ...);
/* The query's first value; 0 if it has no rows. */
int database__integer(struct database *database, int64_t *value, const char *format, ...);

/* The same as text, "" for NULL or no rows. Free it with sqlite3_free(); NULL after a failure. */
int database__text(struct database *database, char **text, const char *format, ...);

/* These may write, and are for TEMP tables only: the file is read-only. Each runs one statement. */
int database__execute(struct database *database, const char *format, ...);
int database__prepare_temp(struct database *database, sqlite3_stmt **statement, const char *sql);
int database__insert(struct database *database, sqlite3_stmt *statement, const int64_t *values,
		     size_t count);

bool database__has_table(struct database *database, const char *table);
bool database__has_column(struct database *database, const char *table, const char *column);
/* False too if there is no such table. */
bool database__has_rows(struct database *database, const char *table);
/* Whether it was recorded with --only. */
bool database__has_only_windows(struct database *database);
/* Whether the export picked rows by time, thread, function or cost. */
int database__is_filtered(struct database *database, bool *is_filtered);
/* Whether samples has a row for each branch of a trace. */
int database__has_every_branch(struct database *database, bool *has_all);

/* Says "PATH: ...", where the database cannot answer a question. Evaluates to -ENODATA. */
#define database__lacks(database, ...) (database__describe_lack(database, __VA_ARGS__), -ENODATA)
void database__describe_lack(struct database *database, const char *format, ...) PRINTF_LIKE(2, 3);

/* "" for NULL. */
const char *statement__text(sqlite3_stmt *statement, int column);
/* Valid until the next step. Text that holds a NUL comes as a blob. */
struct value statement__value(sqlite3_stmt *statement, int column);
