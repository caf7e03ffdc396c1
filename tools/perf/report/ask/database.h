/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A database, opened so that no statement can write to it or to any other file. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/value.h"

struct database {
	sqlite3 *sqlite;
	const char *path;
	struct error *error; /* where every failure is described */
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
/* The first value of a query made by sqlite3_mprintf(); 0 if it has no rows. */
int database__integer(struct database *database, int64_t *result, const char *format, ...);
/* False too if there is no such table. */
bool database__has_rows(struct database *database, const char *table);

/* "" for NULL. */
const char *statement__text(sqlite3_stmt *statement, int column);
/* Valid until the next step. Text that holds a NUL comes as a blob. */
struct value statement__value(sqlite3_stmt *statement, int column);
