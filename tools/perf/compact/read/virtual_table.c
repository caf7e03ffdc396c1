// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A compact database declares its tables like this, the second for the short form
 * of the samples table:
 *
 *   CREATE VIRTUAL TABLE calls USING perf_db(calls)
 *   CREATE VIRTUAL TABLE samples USING perf_db(samples, branches)
 */
#include "compact/read/virtual_table.h"

#include <string.h>

#include "base/db_format.h"
#include "compact/read/plan.h"

/* The positions of xConnect's arguments. */
enum { ARGUMENT_SCHEMA = 1, ARGUMENT_TABLE = 3, ARGUMENT_FORM };

struct virtual_table {
	sqlite3_vtab base;
	enum table_id table;
	struct store *store;
	uint8_t columns[MAX_STRIPE_COLUMNS]; /* for each column in SQL, its position in a row */
};

struct table_cursor {
	sqlite3_vtab_cursor base;
	struct scan scan;
};

static struct virtual_table *table_of(sqlite3_vtab *base)
{
	return container_of(base, struct virtual_table, base);
}

static struct scan *scan_of(sqlite3_vtab_cursor *base)
{
	return &container_of(base, struct table_cursor, base)->scan;
}

/* Tells SQLite the columns, which are those of the plain table. */
static int declare_columns(struct virtual_table *table, sqlite3 *db, bool branch_columns)
{
	const struct table *schema = schema__table(table->table);
	sqlite3_str *builder = sqlite3_str_new(db);
	size_t count = 0;
	char *text;
	int code;

	for (size_t i = 0; i < schema->arity; i++) {
		const struct table_column *column = &schema->columns[i];

		if (!column__is_stored(column, branch_columns))
			continue;
		sqlite3_str_appendf(builder, "%s\"%w\" %s", count ? ", " : "CREATE TABLE x (",
				    column->name, column->sql_type);
		table->columns[count++] = i;
	}
	sqlite3_str_appendall(builder, ")");
	text = sqlite3_str_finish(builder);
	code = text ? sqlite3_declare_vtab(db, text) : SQLITE_NOMEM;
	sqlite3_free(text);
	return code;
}

static int table__disconnect(sqlite3_vtab *base)
{
	store__delete(table_of(base)->store);
	free(table_of(base));
	return SQLITE_OK;
}

static int table__connect(sqlite3 *db, void *unused, int count, const char *const *arguments,
			  sqlite3_vtab **connected, char **message)
{
	enum table_id id = count > ARGUMENT_TABLE ? schema__find_table(arguments[ARGUMENT_TABLE]) :
						    TABLE_COUNT;
	bool branch_columns = count > ARGUMENT_FORM &&
			      !strcmp(arguments[ARGUMENT_FORM], DB_BRANCH_COLUMNS_ARGUMENT);
	struct virtual_table *table;
	int code;

	(void)unused;
	if ((id != TABLE_SAMPLES && id != TABLE_CALLS) || count != ARGUMENT_FORM + branch_columns) {
		*message = sqlite3_mprintf("the database is damaged: a virtual table is unknown");
		return SQLITE_ERROR;
	}
	table = calloc(1, sizeof(*table));
	if (!table)
		return SQLITE_NOMEM;
	table->table = id;
	table->store = store__new(db, arguments[ARGUMENT_SCHEMA]);
	code = table->store ? declare_columns(table, db, branch_columns) : SQLITE_NOMEM;
	if (code) {
		table__disconnect(&table->base);
		return code;
	}
	/* It only reads its own file, so views may use it even where the schema is not trusted. */
	sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
	*connected = &table->base;
	return SQLITE_OK;
}

/* If xCreate and xConnect were one function, SQLite would add a table named after the module. */
static int table__create(sqlite3 *db, void *unused, int count, const char *const *arguments,
			 sqlite3_vtab **connected, char **message)
{
	return table__connect(db, unused, count, arguments, connected, message);
}

static int table__best_index(sqlite3_vtab *base, sqlite3_index_info *info)
{
	return plan__choose(info, table_of(base)->table, table_of(base)->columns);
}

static int table__open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened)
{
	struct table_cursor *cursor = calloc(1, sizeof(*cursor));

	if (!cursor)
		return SQLITE_NOMEM;
	cursor->scan.store = table_of(base)->store;
	cursor->scan.table = table_of(base)->table;
	*opened = &cursor->base;
	return SQLITE_OK;
}

static int cursor__close(sqlite3_vtab_cursor *base)
{
	scan__free(scan_of(base));
	free(container_of(base, struct table_cursor, base));
	return SQLITE_OK;
}

/* Turns a scan's failure into an SQLite result code and a message. */
static int cursor__fail(sqlite3_vtab_cursor *base, int err)
{
	if (err == -ENOMEM)
		return SQLITE_NOMEM;
	if (err == -EINTR)
		return SQLITE_INTERRUPT;
	sqlite3_free(base->pVtab->zErrMsg);
	base->pVtab->zErrMsg = sqlite3_mprintf("%s", store__message(scan_of(base)->store, err));
	return err == -EBADMSG ? SQLITE_CORRUPT_VTAB : SQLITE_ERROR;
}

static int cursor__filter(sqlite3_vtab_cursor *base, int order, const char *plan, int count,
			  sqlite3_value **values)
{
	struct scan *scan = scan_of(base);
	int err = plan__apply(scan, order, plan, count, values) ?: scan__start(scan);

	return err ? cursor__fail(base, err) : SQLITE_OK;
}

static int cursor__next(sqlite3_vtab_cursor *base)
{
	int err = scan__next(scan_of(base));

	return err ? cursor__fail(base, err) : SQLITE_OK;
}

static int cursor__eof(sqlite3_vtab_cursor *base)
{
	return !scan__has_row(scan_of(base));
}

static int cursor__column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
	sqlite3_result_int64(context,
			     scan__value(scan_of(base), table_of(base->pVtab)->columns[column]));
	return SQLITE_OK;
}

static int cursor__rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
	*rowid = scan__value(scan_of(base), 0);
	return SQLITE_OK;
}

int virtual_table__register(sqlite3 *db)
{
	static const sqlite3_module module = {
		.xCreate = table__create,
		.xConnect = table__connect,
		.xBestIndex = table__best_index,
		.xDisconnect = table__disconnect,
		.xDestroy = table__disconnect,
		.xOpen = table__open,
		.xClose = cursor__close,
		.xFilter = cursor__filter,
		.xNext = cursor__next,
		.xEof = cursor__eof,
		.xColumn = cursor__column,
		.xRowid = cursor__rowid,
	};

	return sqlite3_create_module(db, DB_MODULE_NAME, &module, NULL);
}
