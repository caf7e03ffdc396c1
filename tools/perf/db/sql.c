// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/sql.h"

#include <inttypes.h>
#include <string.h>

#include "base/db_format.h"
#include "schema/views.h"

/* Turns an SQLite result code into 0 or -errno. */
static int sql__check(struct sql *sql, int code)
{
	if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
		return 0;
	if (sql->vfs.err)
		return sql->vfs.err;
	if (code == SQLITE_NOMEM)
		return -ENOMEM;
	return error__set(sql->error, -EIO, "%s",
			  sql->db ? sqlite3_errmsg(sql->db) : sqlite3_errstr(code));
}

/* Executes @script, and frees it. */
static int sql__execute(struct sql *sql, char *script)
{
	int code = script ? sqlite3_exec(sql->db, script, NULL, NULL, NULL) : SQLITE_NOMEM;

	sqlite3_free(script);
	return sql__check(sql, code);
}

/* Compiles @text, and frees it. */
static int sql__prepare(struct sql *sql, char *text, sqlite3_stmt **statement)
{
	int code = text ? sqlite3_prepare_v2(sql->db, text, -1, statement, NULL) : SQLITE_NOMEM;

	sqlite3_free(text);
	return sql__check(sql, code);
}

int sql__begin(struct sql *sql)
{
	static const char opening[] = "PRAGMA page_size = %u; PRAGMA auto_vacuum = NONE;"
				      "PRAGMA journal_mode = OFF; PRAGMA temp_store = MEMORY;"
				      "PRAGMA cache_size = -8192; BEGIN";
	int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
	int code = fd_vfs__register(&sql->vfs, sql->fd);

	if (!code)
		code = sqlite3_open_v2("database", &sql->db, flags, sql->vfs.name);
	return sql__check(sql, code) ?: sql__execute(sql, sqlite3_mprintf(opening, sql->page_size));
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
	if (table->flag)
		sqlite3_str_appendf(script, ",\n  %s boolean", table->flag->name);
	sqlite3_str_appendall(script, "\n);");
}

/* CREATE VIRTUAL TABLE would need the module, so this writes the statement into the schema. */
static void sql__describe_virtual_table(const struct sql *sql, enum table_id id,
					sqlite3_str *script)
{
	const struct table *table = schema__table(id);
	const char *form = "";

	for (size_t i = 0; i < table->arity; i++)
		if (sql->branch_columns && table->columns[i].presence == COLUMN_UNLESS_BRANCHES)
			form = ", " DB_BRANCH_COLUMNS_ARGUMENT;
	sqlite3_str_appendf(script,
			    "PRAGMA writable_schema = ON;"
			    "INSERT INTO sqlite_schema VALUES ('table', %Q, %Q, 0,"
			    " 'CREATE VIRTUAL TABLE %s USING " DB_MODULE_NAME "(%s%s)');"
			    "PRAGMA writable_schema = OFF;",
			    table->name, table->name, table->name, table->name, form);
}

int sql__create_schema(struct sql *sql)
{
	sqlite3_str *script = sqlite3_str_new(sql->db);
	const struct table_index *index;

	sqlite3_str_appendf(script, "PRAGMA application_id = %d; PRAGMA user_version = %d;",
			    DB_APPLICATION_ID,
			    sql->compact ? DB_COMPACT_VERSION : DB_PLAIN_VERSION);
	for (enum table_id id = 0; id < (sql->compact ? COMPACT_TABLE_COUNT : TABLE_COUNT); id++) {
		if (sql__is_virtual(sql, id))
			sql__describe_virtual_table(sql, id, script);
		else
			sql__describe_table(sql, id, script);
	}
	for (size_t i = 0; (index = schema__index(i)); i++) {
		const struct table *table = schema__table(index->table);

		if (sql__is_virtual(sql, index->table))
			continue;
		sqlite3_str_appendf(script, "CREATE INDEX %s ON %s (%s);", index->name, table->name,
				    table->columns[index->column].name);
	}
	sqlite3_str_appendall(script, schema__views);
	return sql__execute(sql, sqlite3_str_finish(script));
}

int sql__root_page(struct sql *sql, const char *name, uint32_t *root)
{
	char *text = sqlite3_mprintf("SELECT rootpage FROM sqlite_master WHERE name = %Q", name);
	sqlite3_stmt *query = NULL;
	int err = sql__prepare(sql, text, &query);

	if (err)
		return err;
	err = sql__check(sql, sqlite3_step(query));
	*root = sqlite3_column_int64(query, 0);
	sqlite3_finalize(query);
	return err;
}

/* Parameter N is the row's Nth value, whether or not those before it are stored. */
static int sql__prepare_insert(struct sql *sql, enum table_id id)
{
	const struct table *table = schema__table(id);
	sqlite3_str *builder = sqlite3_str_new(sql->db);

	/* With OR FAIL, SQLite keeps no journal to undo the statement. */
	sqlite3_str_appendf(builder, "INSERT OR FAIL INTO %s VALUES (?1", table->name);
	for (size_t i = 1; i < table->arity; i++)
		if (column__is_stored(&table->columns[i], sql->branch_columns))
			sqlite3_str_appendf(builder, ", ?%d", (int)i + 1);
	sqlite3_str_appendall(builder, table->flag ? ", NULL)" : ")");
	return sql__prepare(sql, sqlite3_str_finish(builder), &sql->inserts[id]);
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
	int code = SQLITE_OK, err = sql->inserts[table] ? 0 : sql__prepare_insert(sql, table);
	sqlite3_stmt *insert = sql->inserts[table];

	if (err)
		return err;
	for (int i = sqlite3_bind_parameter_count(insert); i && !code; i--)
		code = bind_value(insert, i, &row[i - 1]);
	if (!code)
		code = step_and_reset(insert);
	if (code == SQLITE_CONSTRAINT)
		return sql__duplicate(sql->error, table, row[0].integer);
	return sql__check(sql, code);
}

int sql__set_flag(struct sql *sql, enum table_id table, int64_t id)
{
	const struct table *schema = schema__table(table);
	sqlite3_stmt **update = &sql->set_flags[table];

	if (!*update) {
		char *text = sqlite3_mprintf("UPDATE %s SET %s = 1 WHERE id = ?", schema->name,
					     schema->flag->name);
		int err = sql__prepare(sql, text, update);

		if (err)
			return err;
	}
	return sql__check(sql, sqlite3_bind_int64(*update, 1, id) ?: step_and_reset(*update));
}

int sql__commit(struct sql *sql)
{
	return sql__check(sql, sqlite3_exec(sql->db, "COMMIT", NULL, NULL, NULL));
}

void sql__close(struct sql *sql)
{
	for (enum table_id id = 0; id < COMPACT_TABLE_COUNT; id++) {
		sqlite3_finalize(sql->inserts[id]);
		sqlite3_finalize(sql->set_flags[id]);
		sql->inserts[id] = sql->set_flags[id] = NULL;
	}
	sqlite3_close(sql->db);
	sql->db = NULL;
	fd_vfs__unregister(&sql->vfs);
}

int sql__duplicate(struct error *error, enum table_id table, int64_t id)
{
	return error__set(error, -EINVAL, "%s has two rows with the id %" PRId64,
			  schema__table(table)->name, id);
}
