// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/database.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/db_format.h"
#include "base/interrupt.h"
#include "compact/read/virtual_table.h"

#define STEPS_BETWEEN_POLLS 100000
#define BUSY_MILLISECONDS 5000

static int database__fail(struct database *database)
{
	int code = sqlite3_errcode(database->sqlite);
	const char *advice = "";

	if (code == SQLITE_INTERRUPT)
		return -EINTR;
	if (code == SQLITE_CORRUPT && !sqlite3_strglob("*" DB_CACHE_SUFFIX, database->path))
		advice = "; it is only a cache, so delete it and ask again";
	return error__set(database->error, code == SQLITE_NOMEM ? -ENOMEM : -EINVAL, "%s: %s%s",
			  database->path, sqlite3_errmsg(database->sqlite), advice);
}

static int poll_interrupt(void *unused)
{
	(void)unused;
	return interrupted();
}

static int database__check_file(struct database *database)
{
	const char *path = database->path;
	struct stat status;

	if (access(path, F_OK) && errno == ENOENT)
		return error__set(database->error, -ENOENT,
				  "%s: %s; 'perf-db run' and 'perf-db export' make a database",
				  path, strerror(ENOENT));
	if (access(path, R_OK) || stat(path, &status))
		return error__from_errno(database->error, "%s", path);
	if (!S_ISREG(status.st_mode) || !status.st_size)
		return error__set(database->error, -EINVAL, "%s: not a database: it is %s", path,
				  S_ISREG(status.st_mode) ? "empty" : "not a regular file");
	return 0;
}

static int database__check_format(struct database *database)
{
	int64_t application, version;
	int err;

	if (sqlite3_exec(database->sqlite, "PRAGMA schema_version", NULL, NULL, NULL) ==
	    SQLITE_NOTADB)
		return error__set(
			database->error, -EINVAL,
			"%s: not a database; if it is a recording, give it with -i, or use 'perf-db export'",
			database->path);
	err = database__integer(database, &application, "PRAGMA application_id");
	if (!err)
		err = database__integer(database, &version, "PRAGMA user_version");
	if (err)
		return err;
	if (application == DB_APPLICATION_ID && version > DB_NEWEST_VERSION)
		return error__set(database->error, -ENOTSUP,
				  "%s: written by a newer perf-db, in format version %lld; "
				  "this one reads up to version %d",
				  database->path, (long long)version, DB_NEWEST_VERSION);
	return 0;
}

int database__open(struct database *database, const char *path, struct error *error)
{
	char *plain_path;
	int err;

	*database = (struct database){ .path = path, .error = error };
	err = database__check_file(database);
	if (err)
		return err;

	/* With "./" before them, SQLite takes "file:..." and ":memory:" for plain file names. */
	plain_path = sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path);
	if (!plain_path)
		return -ENOMEM;
	err = sqlite3_open_v2(plain_path, &database->sqlite,
			      SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
	sqlite3_free(plain_path);
	if (err || virtual_table__register(database->sqlite))
		return database__fail(database);

	sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
	sqlite3_busy_timeout(database->sqlite, BUSY_MILLISECONDS);
	sqlite3_progress_handler(database->sqlite, STEPS_BETWEEN_POLLS, poll_interrupt, NULL);
	return database__check_format(database);
}

void database__close(struct database *database)
{
	sqlite3_close(database->sqlite);
	database->sqlite = NULL;
}

int database__prepare(struct database *database, sqlite3_stmt **statement, const char *sql,
		      const char **rest)
{
	if (sqlite3_prepare_v2(database->sqlite, sql, -1, statement, rest))
		return database__fail(database);
	/* An attached file is read-only like the first, but VACUUM INTO would still write. */
	if (sqlite3_stmt_readonly(*statement))
		return 0;
	sqlite3_finalize(*statement);
	*statement = NULL;
	return error__set(database->error, -EROFS,
			  "%s: opened read-only, and this statement would write", database->path);
}

int database__step(struct database *database, sqlite3_stmt *statement)
{
	int code = sqlite3_step(statement);

	if (code == SQLITE_ROW)
		return 1;
	return code == SQLITE_DONE ? 0 : database__fail(database);
}

bool database__next_row(struct database *database, sqlite3_stmt *statement, int *err)
{
	int more;

	if (*err || !statement)
		return false;
	more = database__step(database, statement);
	*err = min(more, 0);
	return more > 0;
}

static int database__query_list(struct database *database, sqlite3_stmt **statement,
				const char *format, va_list arguments)
{
	char *sql = sqlite3_vmprintf(format, arguments);
	int err;

	*statement = NULL;
	if (!sql)
		return -ENOMEM;
	err = database__prepare(database, statement, sql, NULL);
	sqlite3_free(sql);
	return err;
}

int database__query(struct database *database, sqlite3_stmt **statement, const char *format, ...)
{
	va_list arguments;
	int err;

	va_start(arguments, format);
	err = database__query_list(database, statement, format, arguments);
	va_end(arguments);
	return err;
}

int database__integer(struct database *database, int64_t *value, const char *format, ...)
{
	sqlite3_stmt *row;
	va_list arguments;
	int err;

	va_start(arguments, format);
	err = database__query_list(database, &row, format, arguments);
	va_end(arguments);
	*value = database__next_row(database, row, &err) ? sqlite3_column_int64(row, 0) : 0;
	sqlite3_finalize(row);
	return err;
}

int database__text(struct database *database, char **text, const char *format, ...)
{
	sqlite3_stmt *row;
	va_list arguments;
	bool found;
	int err;

	va_start(arguments, format);
	err = database__query_list(database, &row, format, arguments);
	va_end(arguments);
	found = database__next_row(database, row, &err);
	*text = err ? NULL : sqlite3_mprintf("%s", found ? statement__text(row, 0) : "");
	sqlite3_finalize(row);
	return err || *text ? err : -ENOMEM;
}

int database__prepare_temp(struct database *database, sqlite3_stmt **statement, const char *sql)
{
	return sqlite3_prepare_v2(database->sqlite, sql, -1, statement, NULL) ?
		       database__fail(database) :
		       0;
}

int database__insert(struct database *database, sqlite3_stmt *statement, const int64_t *values,
		     size_t count)
{
	int more;

	for (size_t i = 0; i < count; i++)
		sqlite3_bind_int64(statement, i + 1, values[i]);
	more = database__step(database, statement);
	sqlite3_reset(statement);
	return min(more, 0);
}

int database__execute(struct database *database, const char *format, ...)
{
	sqlite3_stmt *statement = NULL;
	va_list arguments;
	char *sql;
	int err;

	va_start(arguments, format);
	sql = sqlite3_vmprintf(format, arguments);
	va_end(arguments);
	err = sql ? database__prepare_temp(database, &statement, sql) : -ENOMEM;
	database__next_row(database, statement, &err);
	sqlite3_finalize(statement);
	sqlite3_free(sql);
	return err;
}

void database__describe_lack(struct database *database, const char *format, ...)
{
	struct error cause;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause.message, sizeof(cause.message), format, arguments);
	va_end(arguments);
	error__describe(database->error, "%s: %s", database->path, cause.message);
}

bool database__has_column(struct database *database, const char *table, const char *column)
{
	return !sqlite3_table_column_metadata(database->sqlite, "main", table, column, NULL, NULL,
					      NULL, NULL, NULL);
}

bool database__has_table(struct database *database, const char *table)
{
	return database__has_column(database, table, NULL);
}

bool database__has_rows(struct database *database, const char *table)
{
	int64_t found;

	if (!database__has_table(database, table))
		return false;
	/* On failure say yes: the caller's own query will then fail, and report the cause. */
	return database__integer(database, &found, "SELECT 1 FROM \"%w\" WHERE id > 0", table) ||
	       found;
}

bool database__has_only_windows(struct database *database)
{
	int64_t only = 0;

	if (database__has_table(database, "trace_info"))
		database__integer(database, &only,
				  "SELECT value FROM trace_info WHERE key = 'only'");
	return only;
}

int database__is_filtered(struct database *database, bool *is_filtered)
{
	int64_t value = 0;
	int err = 0;

	/* The first release says only that rows were left out, and not which. */
	if (database__has_table(database, "trace_info"))
		err = database__integer(
			database, &value,
			"SELECT value FROM trace_info WHERE key IN ('filtered', 'narrowed') ORDER BY key");
	*is_filtered = value;
	return err;
}

int database__has_every_branch(struct database *database, bool *has_all)
{
	int64_t value;
	int err = database__integer(
		database, &value,
		"SELECT value >= (SELECT total_branches FROM main.call_path_totals WHERE id = 1) AND value > 0 "
		"AND NOT (SELECT value FROM trace_info WHERE key = 'narrowed') FROM trace_info WHERE key = 'branches'");

	*has_all = value;
	return err;
}

const char *statement__text(sqlite3_stmt *statement, int column)
{
	return (const char *)sqlite3_column_text(statement, column) ?: "";
}

struct value statement__value(sqlite3_stmt *statement, int column)
{
	struct value value = { .type = VALUE_NULL };

	switch (sqlite3_column_type(statement, column)) {
	case SQLITE_INTEGER:
		return value__integer(sqlite3_column_int64(statement, column));
	case SQLITE_FLOAT:
		value.type = VALUE_REAL;
		value.real = sqlite3_column_double(statement, column);
		break;
	case SQLITE_TEXT:
		value = value__text(statement__text(statement, column));
		if (strlen(value.text) == (size_t)sqlite3_column_bytes(statement, column))
			break;
		/* fall through */
	case SQLITE_BLOB:
		value.type = VALUE_BLOB;
		value.blob.bytes = sqlite3_column_blob(statement, column);
		value.blob.size = sqlite3_column_bytes(statement, column);
		break;
	}
	return value;
}
