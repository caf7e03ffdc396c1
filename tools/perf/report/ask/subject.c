// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/subject.h"

#include <ctype.h>
#include <string.h>

#include "report/draw/name.h"

#define SUGGESTIONS 5
#define SUGGESTION_BYTES 120
#define LONGEST_COMPARED 128

/* Edits, swaps of neighbours included, that turn one into the other, whatever their case. */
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

/* In SQL, farness(name, wanted): small for a near name, NULL for one that is not worth offering. */
static void farness(sqlite3_context *context, int count, sqlite3_value **arguments)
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

static int suggest(struct report *report, const char *wanted)
{
	struct database *database = report->database;
	sqlite3_str *names = sqlite3_str_new(NULL);
	sqlite3_stmt *statement;
	int err;

	sqlite3_create_function(database->sqlite, "farness", 2, SQLITE_UTF8, NULL, farness, NULL,
				NULL);
	err = database__prepare(database, &statement,
				"SELECT name, farness(name, ?) AS far FROM functions_view "
				"WHERE far NOT NULL GROUP BY name "
				"ORDER BY far, max(total_branches + total_period) DESC",
				NULL);
	if (!err)
		sqlite3_bind_text(statement, 1, wanted, -1, SQLITE_STATIC);
	for (int i = 0; !err && i < SUGGESTIONS && database__step(database, statement) > 0; i++)
		sqlite3_str_appendf(names, "%s'%.*s'", i ? ", " : "did you mean ", SUGGESTION_BYTES,
				    statement__text(statement, 0));
	sqlite3_finalize(statement);
	sqlite3_str_appendall(names, sqlite3_str_length(names) ?
					     "?" :
					     "an inlined one has no calls of its own, and "
					     "'report top -n 0' lists the rest");
	report__describe_lack(report, "no function '%.200s' ran; %s", wanted,
			      sqlite3_str_value(names) ?: "");
	sqlite3_free(sqlite3_str_finish(names));
	return err ?: -ENOENT;
}

/* Takes @condition, which is on functions_view. */
static int subject__try(struct subject *subject, struct report *report, char *condition)
{
	sqlite3_stmt *statement = NULL;
	char *sql;
	int err;

	if (!condition)
		return -ENOMEM;
	sqlite3_free(subject->ids);
	subject->ids = sqlite3_mprintf("(SELECT id FROM functions_view WHERE %s)", condition);
	sql = sqlite3_mprintf("SELECT count(*), sum(calls), sum(self_%s), sum(total_%s) "
			      "FROM functions_view WHERE %z",
			      report->metric, report->metric, condition);
	err = sql && subject->ids ? database__prepare(report->database, &statement, sql, NULL) :
				    -ENOMEM;
	if (!err && (err = database__step(report->database, statement)) > 0) {
		subject->count = sqlite3_column_int64(statement, 0);
		subject->calls = sqlite3_column_int64(statement, 1);
		subject->self = sqlite3_column_int64(statement, 2);
		subject->total = sqlite3_column_int64(statement, 3);
	}
	sqlite3_finalize(statement);
	sqlite3_free(sql);
	return min(err, 0);
}

/* The condition lists ids, since plain SQL could not find them. */
static int subject__try_loosely(struct subject *subject, struct report *report, const char *name,
				int size, const char *place)
{
	sqlite3_str *ids = sqlite3_str_new(NULL);
	char *wanted = sqlite3_mprintf("%.*s", size, name);
	sqlite3_stmt *row;
	int err = database__prepare(report->database, &row, "SELECT id, name FROM functions_view",
				    NULL);

	while (!err && wanted && (err = database__step(report->database, row)) > 0) {
		if (name__answers_to(statement__text(row, 1), wanted))
			sqlite3_str_appendf(ids, "%s%lld", sqlite3_str_length(ids) ? ", " : "",
					    sqlite3_column_int64(row, 0));
		err = 0;
	}
	sqlite3_finalize(row);
	if (!err)
		err = subject__try(subject, report,
				   sqlite3_mprintf("id IN (%s)%s", sqlite3_str_value(ids), place));
	sqlite3_free(sqlite3_str_finish(ids));
	sqlite3_free(wanted);
	return err;
}

/* What runs for glibc's strcmp is one of __strcmp_avx2, __strcmp_evex, __strcmp_sse42... */
#define CPU_VARIANT "name GLOB '__%.*q_[aes][vs][xes]*'"

/* @place is "" or a further condition. */
static int subject__try_name(struct subject *subject, struct report *report, const char *name,
			     int size, const char *place)
{
	int64_t variants = 0;
	int err = 0;

	if (!strpbrk(name, "*?["))
		err = database__integer(report->database, &variants,
					"SELECT 1 FROM functions_view WHERE " CPU_VARIANT, size,
					name);
	if (!err && variants)
		return subject__try(subject, report,
				    sqlite3_mprintf("(name = %.*Q OR " CPU_VARIANT ")%s", size,
						    name, size, name, place));
	err = err   ?:
		      subject__try(subject, report,
				   sqlite3_mprintf("name = %.*Q%s", size, name, place));
	if (err || subject->count)
		return err;
	return subject__try_loosely(subject, report, name, size, place);
}

int subject__find(struct subject *subject, struct report *report)
{
	const char *wanted = report->options->subject, *at = strrchr(wanted, '@');
	int err;

	*subject = (struct subject){ 0 };
	err = subject__try_name(subject, report, wanted, (int)strlen(wanted), "");
	if (!err && !subject->count && at) {
		char *place = sqlite3_mprintf(
			" AND (dso = %Q OR substr('/' || file, -length(%Q) - 1) = '/%q')", at + 1,
			at + 1, at + 1);

		err = place ? subject__try_name(subject, report, wanted, (int)(at - wanted),
						place) :
			      -ENOMEM;
		sqlite3_free(place);
	}
	if (!err && !subject->count)
		return suggest(report, wanted);
	if (!err && subject->count > 1)
		notice("%lld functions answer to '%s' and are taken together; "
		       "NAME@DSO or NAME@FILE picks one",
		       (long long)subject->count, wanted);
	return err;
}

void subject__introduce(const struct subject *subject, struct report *report)
{
	struct quantity calls = quantity__count(subject->calls, "%s call, ", "%s calls, ");

	if (report->options->format == LISTING_TABLE)
		report__say(report, "%s: %s%s (%.2f%% of the trace, %.2f%% self)",
			    report->options->subject, subject->calls ? calls.text : "",
			    report__cost(report, subject->total).text,
			    100.0 * (double)subject->total / (double)report->whole,
			    100.0 * (double)subject->self / (double)report->whole);
}

void subject__free(struct subject *subject)
{
	sqlite3_free(subject->ids);
	subject->ids = NULL;
}
