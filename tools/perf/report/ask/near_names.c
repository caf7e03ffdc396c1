// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/near_names.h"

#include <ctype.h>
#include <string.h>

#define SUGGESTIONS 5
#define SUGGESTION_BYTES 120
#define LONGEST_COMPARED 128

/* The Damerau-Levenshtein distance, ignoring case. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
	size_t rows[3][LONGEST_COMPARED + 1];

	for (size_t i = 0; i <= a_size; i++) {
		size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *older = rows[(i + 1) % 3];

		for (size_t j = 0; j <= b_size; j++) {
			if (!i || !j) {
				row[j] = i + j;
				continue;
			}
			row[j] = above[j - 1] + (tolower((unsigned char)a[i - 1]) !=
						 tolower((unsigned char)b[j - 1]));
			row[j] = min(row[j], min(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = min(row[j], older[j - 2] + 1);
		}
	}
	return rows[a_size % 3][b_size];
}

/* The SQL function name_distance(name, wanted). It is NULL for a name too far off to suggest. */
static void name_distance(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	const char *name = (const char *)sqlite3_value_text(arguments[0]) ?: "";
	const char *wanted = (const char *)sqlite3_value_text(arguments[1]) ?: "";
	size_t wanted_size = strcspn(wanted, "@"), size = strcspn(name, "(@"), distance = SIZE_MAX;
	const char *scope_end = strstr(wanted, "::") ? NULL : memrchr(name, ':', size);
	const char *own_name = scope_end ? scope_end + 1 : name;

	(void)count;
	size -= own_name - name;
	if (max(size, wanted_size) <= LONGEST_COMPARED)
		distance = edit_distance(own_name, size, wanted, wanted_size);
	if (strcasestr(name, wanted))
		sqlite3_result_int64(context, (int64_t)min(distance, 2));
	else if (distance <= 1 + wanted_size / 4)
		sqlite3_result_int64(context, (int64_t)distance);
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
