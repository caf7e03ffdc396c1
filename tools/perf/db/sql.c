// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/sql.h"

#include <inttypes.h>
#include <string.h>

#include "base/db_format.h"
#include "schema/views.h"

/* Turns one of SQLite's results into one of ours. */
static int sql__check(struct sql *sql, int result)
{
	if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
		return 0;
	if (sql->vfs.failure)
		return sql->vfs.failure;
	if (result == SQLITE_NOMEM)
		return -ENOMEM;
	return error__set(sql->error, -EIO, "%s",
			  sql->db ? sqlite3_errmsg(sql->db) : sqlite3_errstr(result));
}

/* Runs @script, and frees it. */
static int sql__run(struct sql *sql, char *script)
{
	int result = script ? sqlite3_exec(sql->db, script, NULL, NULL, NULL) : SQLITE_NOMEM;

	sqlite3_free(script);
	return sql__check(sql, result);
}

static int sql__prepare(struct sql *sql, const char *text, sqlite3_stmt **statement)
{
	return sql__check(sql, text ? sqlite3_prepare_v2(sql->db, text, -1, statement, NULL) :
				      SQLITE_NOMEM);
}

int sql__begin(struct sql *sql)
{
	static const char opening[] = "PRAGMA page_size = %u; PRAGMA auto_vacuum = NONE;"
				      "PRAGMA journal_mode = OFF; PRAGMA temp_store = MEMORY;"
				      "PRAGMA cache_size = -8192; BEGIN";
	int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
	int result = fd_vfs__register(&sql->vfs, sql->fd);

	result = result ?: sqlite3_open_v2("database", &sql->db, flags, sql->vfs.name);
	return sql__check(sql, result) ?: sql__run(sql, sqlite3_mprintf(opening, sql->page_size));
}

static void sql__describe_table(const struct sql *sql, enum table_id id, sqlite3_str *script)
{
	const struct table *table = schema__table(id);

	sqlite3_str_appendf(script, "CREATE TABLE %s (\n  id integer NOT NULL PRIMARY KEY",
			    table->name);
	for (size_t i = 1; i < table->arity; i++) {
		const struct table_column *column = &table->columns[i];
		const char *quote = sqlite3_keyword_check(column->name, strlen(column->name)) ?
					    "\"" :
					    "";

		if (column__is_stored(column, sql->branch_columns))
			sqlite3_str_appendf(script, ",\n  %s%s%s %s", quote, column->name, quote,
					    column->sql_type);
	}
	if (id == TABLE_COMMS)
		sqlite3_str_appendall(script, ",\n  has_calls boolean");
	sqlite3_str_appendall(script, "\n);");
}

int sql__create_schema(struct sql *sql)
{
	sqlite3_str *script = sqlite3_str_new(sql->db);
	const struct table_index *index;

	sqlite3_str_appendf(script, "PRAGMA application_id = %d; PRAGMA user_version = %d;",
			    DB_APPLICATION_ID, DB_FORMAT_VERSION);
	for (enum table_id id = 0; id < TABLE_COUNT; id++)
		sql__describe_table(sql, id, script);
	for (size_t i = 0; (index = schema__index(i)); i++) {
		const struct table *table = schema__table(index->table);

		sqlite3_str_appendf(script, "CREATE INDEX %s ON %s (%s);", index->name, table->name,
				    table->columns[index->column].name);
	}
	sqlite3_str_appendall(script, schema__views);
	return sql__run(sql, sqlite3_str_finish(script));
}

int sql__root_page(struct sql *sql, const char *name, uint32_t *root)
{
	sqlite3_stmt *query;
	int err = sql__prepare(sql, "SELECT rootpage FROM sqlite_master WHERE name = ?", &query);

	if (err)
		return err;
	err = sql__check(sql, sqlite3_bind_text(query, 1, name, -1, NULL) ?: sqlite3_step(query));
	*root = sqlite3_column_int64(query, 0);
	sqlite3_finalize(query);
	return err;
}

/* Parameter N is the row's Nth value, whether or not those before it are stored. */
static int sql__prepare_insert(struct sql *sql, enum table_id id)
{
	const struct table *table = schema__table(id);
	sqlite3_str *builder = sqlite3_str_new(sql->db);
	char *text;
	int err;

	/* FAIL needs no means of undoing the statement. */
	sqlite3_str_appendf(builder, "INSERT OR FAIL INTO %s VALUES (?1", table->name);
	for (size_t i = 1; i < table->arity; i++)
		if (column__is_stored(&table->columns[i], sql->branch_columns))
			sqlite3_str_appendf(builder, ", ?%d", (int)i + 1);
	sqlite3_str_appendall(builder, id == TABLE_COMMS ? ", NULL)" : ")");
	text = sqlite3_str_finish(builder);
	err = sql__prepare(sql, text, &sql->inserts[id]);
	sqlite3_free(text);
	return err;
}

static int bind_value(sqlite3_stmt *statement, int parameter, const struct value *value)
{
	switch (value->type) {
	case VALUE_INTEGER:
		return sqlite3_bind_int64(statement, parameter, value->integer);
	case VALUE_REAL:
		return sqlite3_bind_double(statement, parameter, value->real);
	case VALUE_TEXT:
		return sqlite3_bind_text(statement, parameter, value->text, -1, SQLITE_STATIC);
	case VALUE_BLOB:
		return sqlite3_bind_blob64(statement, parameter, value->blob.bytes,
					   value->blob.size, SQLITE_STATIC);
	default:
		return sqlite3_bind_null(statement, parameter);
	}
}

static int step_and_reset(sqlite3_stmt *statement)
{
	sqlite3_step(statement);
	return sqlite3_reset(statement);
}

int sql__insert(struct sql *sql, enum table_id table, const struct value *row)
{
	int result = SQLITE_OK, err = sql->inserts[table] ? 0 : sql__prepare_insert(sql, table);
	sqlite3_stmt *insert = sql->inserts[table];

	if (err)
		return err;
	for (int i = sqlite3_bind_parameter_count(insert); i && !result; i--)
		result = bind_value(insert, i, &row[i - 1]);
	result = result ?: step_and_reset(insert);
	if (result == SQLITE_CONSTRAINT)
		return sql__duplicate(sql->error, table, row[0].integer);
	return sql__check(sql, result);
}

int sql__mark_comm(struct sql *sql, int64_t comm_id)
{
	static const char update[] = "UPDATE comms SET has_calls = 1 WHERE id = ?";
	int err = sql->mark_comm ? 0 : sql__prepare(sql, update, &sql->mark_comm);

	err = err ?: sql__check(sql, sqlite3_bind_int64(sql->mark_comm, 1, comm_id));
	return err ?: sql__check(sql, step_and_reset(sql->mark_comm));
}

int sql__commit(struct sql *sql)
{
	return sql__check(sql, sqlite3_exec(sql->db, "COMMIT", NULL, NULL, NULL));
}

void sql__close(struct sql *sql)
{
	for (enum table_id id = 0; id < TABLE_COUNT; id++) {
		sqlite3_finalize(sql->inserts[id]);
		sql->inserts[id] = NULL;
	}
	sqlite3_finalize(sql->mark_comm);
	sql->mark_comm = NULL;
	sqlite3_close(sql->db);
	sql->db = NULL;
	fd_vfs__unregister(&sql->vfs);
}

int sql__duplicate(struct error *error, enum table_id table, int64_t id)
{
	return error__set(error, -EINVAL, "%s has two rows with the id %" PRId64,
			  schema__table(table)->name, id);
}
