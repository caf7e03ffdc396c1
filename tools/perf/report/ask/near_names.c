// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/near_names.h"

#include "base/symbol_name.h"

#define SUGGESTIONS 5
#define SUGGESTION_BYTES 120

/* The SQL function name_distance(name, wanted). It is NULL for a name too far off to suggest. */
static void name_distance(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	int distance = symbol_name__distance((const char *)sqlite3_value_text(arguments[0]) ?: "",
					     (const char *)sqlite3_value_text(arguments[1]) ?: "");

	(void)count;
	if (distance >= 0)
		sqlite3_result_int(context, distance);
}

int near_names__suggest(struct database *database, const char *wanted)
{
	sqlite3_str *names = sqlite3_str_new(NULL);
	sqlite3_stmt *row;
	int err;

	sqlite3_create_function(database->sqlite, "name_distance", 2, SQLITE_UTF8, NULL,
				name_distance, NULL, NULL);
	err = database__query(
		database, &row,
		"SELECT name, name_distance(name, %Q) AS distance FROM functions_view "
		"WHERE distance NOT NULL GROUP BY name "
		"ORDER BY distance, max(total_branches + total_period) DESC",
		wanted);
	for (int i = 0; i < SUGGESTIONS && database__next_row(database, row, &err); i++)
		sqlite3_str_appendf(names, "%s'%.*s'", i ? ", " : "did you mean ", SUGGESTION_BYTES,
				    statement__text(row, 0));
	sqlite3_finalize(row);
	sqlite3_str_appendall(names, sqlite3_str_length(names) ?
					     "?" :
					     "'report top --inline -n 0' lists those that did");
	database__describe_lack(database, "no function '%.200s' ran; %s", wanted,
				sqlite3_str_value(names) ?: "");
	sqlite3_free(sqlite3_str_finish(names));
	return err ?: -ENOENT;
}
