// SPDX-License-Identifier: GPL-2.0-or-later
/* The SQL console. */
#include <string.h>

#include "view/answer/answers.h"
#include "view/answer/json.h"

#define USUAL_ROWS 1000
#define MAX_ROWS 10000
#define MAX_ANSWER_BYTES (16 << 20)
/* Of one value. The stripes of a compact database are values too, and far smaller. */
#define MAX_VALUE_BYTES (16 << 20)

int answer__schema(struct context *context)
{
	sqlite3_stmt *row;
	size_t count = 0;
	int err = database__query(
		&context->database, &row,
		"SELECT json_object('name', name, 'type', type, 'columns', "
		"(SELECT json_group_array(c.name) FROM pragma_table_info(t.name) c)) FROM sqlite_schema t "
		"WHERE type IN ('table', 'view') AND name != 'compact_blobs' ORDER BY name");

	fputs(",\"tables\":[", context->out);
	while (database__next_row(&context->database, row, &err))
		fprintf(context->out, "%s%s", json__comma(&count), statement__text(row, 0));
	fputc(']', context->out);
	sqlite3_finalize(row);
	return err;
}

static bool is_harmless_pragma(const char *name, const char *argument)
{
	static const char *const of_schema[] = { "table_info", "table_xinfo", "table_list",
						 "index_list", "index_info" };

	for (size_t i = 0; i < ARRAY_SIZE(of_schema); i++)
		if (!strcasecmp(name, of_schema[i]))
			return true;
	return !argument && !strcasecmp(name, "user_version");
}

/* Allows only what reads this database. database__prepare() refuses any statement that writes. */
static int authorize(void *unused, int action, const char *first, const char *second,
		     const char *schema, const char *view)
{
	(void)unused, (void)schema, (void)view;
	if (action == SQLITE_PRAGMA)
		return is_harmless_pragma(first, second) ? SQLITE_OK : SQLITE_DENY;
	if (action == SQLITE_ATTACH || action == SQLITE_DETACH || action == SQLITE_TRANSACTION ||
	    action == SQLITE_SAVEPOINT)
		return SQLITE_DENY;
	return SQLITE_OK;
}

/* In calls itself, call_id is the id of a sample. */
static bool holds_calls(sqlite3_stmt *rows, int column)
{
	const char *table = sqlite3_column_table_name(rows, column);
	const char *name = sqlite3_column_origin_name(rows, column);

	if (!table || !name)
		return false;
	if (!strcmp(table, "calls"))
		return !strcmp(name, "id") || !strcmp(name, "parent_id");
	return !strcmp(name, "call_id");
}

static int print_result(struct context *context, sqlite3_stmt *rows, int64_t limit)
{
	size_t count = 0, call_columns = 0;
	FILE *out = context->out;
	bool more;
	int err = 0;

	fputs("{\"columns\":", out);
	json__columns(out, rows);
	fputs(",\"call_columns\":[", out);
	for (int i = 0; i < sqlite3_column_count(rows); i++)
		if (holds_calls(rows, i))
			fprintf(out, "%s%d", json__comma(&call_columns), i);
	fputs("],\"rows\":[", out);
	while ((more = database__next_row(&context->database, rows, &err)) &&
	       count < (size_t)limit) {
		fputs(json__comma(&count), out);
		json__row(out, rows);
		if (ftell(out) > MAX_ANSWER_BYTES)
			return error__set(
				&context->error, -EFBIG,
				"the result is larger than 16 MiB; 'perf-db query' has no limit");
	}
	fputc(']', out);
	json__boolean(out, "truncated", more);
	fputc('}', out);
	return err;
}

int answer__sql(struct context *context)
{
	const char *sql = request__text(context->request, REQUEST_BODY);
	struct database *database = &context->database;
	int64_t limit = USUAL_ROWS;
	size_t count = 0;
	int err = request__integer(context->request, "limit", 1, MAX_ROWS, &limit, &context->error);

	sqlite3_set_authorizer(database->sqlite, authorize, NULL);
	sqlite3_limit(database->sqlite, SQLITE_LIMIT_ATTACHED, 0);
	sqlite3_limit(database->sqlite, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
	fputs(",\"results\":[", context->out);
	while (!err && *sql) {
		sqlite3_stmt *rows;

		err = database__prepare(database, &rows, sql, &sql);
		if (!err && rows) {
			fputs(json__comma(&count), context->out);
			err = print_result(context, rows, limit);
			sqlite3_finalize(rows);
		}
	}
	if (err == -ENOMEM) {
		context->error.message[0] = '\0';
		return error__set(
			&context->error, -EFBIG,
			"the query needs more than 256 MiB of memory; 'perf-db query' has no limit");
	}
	fputc(']', context->out);
	return err;
}
