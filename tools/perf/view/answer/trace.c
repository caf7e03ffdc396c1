// SPDX-License-Identifier: GPL-2.0-or-later
/* What the page needs to know before it shows anything. */
#include "report/ask/losses.h"
#include "report/scope/language_frames.h"
#include "view/answer/answers.h"
#include "view/answer/json.h"

#define END_OF_LAST_CALL \
	"(SELECT max(call_id, return_id) FROM calls WHERE thread_id = c.thread_id ORDER BY id DESC LIMIT 1)"
#define CRASHES(last_branch) "SELECT *, " last_branch " AS last_branch FROM crash_view c LIMIT %lld"

/* A member whose value is the JSON that a query makes; @otherwise if there is no @table. */
static int print_made(struct context *context, const char *name, const char *table,
		      const char *otherwise, const char *sql, const char *argument)
{
	char *json = NULL;
	int err = database__has_table(&context->database, table) ?
			  database__text(&context->database, &json, sql, argument) :
			  0;

	fprintf(context->out, ",\"%s\":%s", name, json && *json ? json : otherwise);
	sqlite3_free(json);
	return err;
}

static int print_info(struct context *context)
{
	struct database *database = &context->database;
	sqlite3_stmt *row = NULL;
	char *kind = NULL;
	size_t count = 0;
	int err = 0;

	if (database__has_table(database, "trace_info"))
		err = database__text(database, &kind, "SELECT value FROM trace_info WHERE key = 'trace'") ?:
			      database__query(database, &row, "SELECT key, value FROM trace_info");
	json__text(context->out, "kind", kind && *kind ? kind : "samples");
	fputs(",\"info\":{", context->out);
	while (database__next_row(database, row, &err)) {
		fputs(json__comma(&count), context->out);
		json__value(context->out, value__text(statement__text(row, 0)));
		fputc(':', context->out);
		json__value(context->out, statement__value(row, 1));
	}
	fputc('}', context->out);
	sqlite3_finalize(row);
	sqlite3_free(kind);
	return err;
}

static int print_threads(struct context *context)
{
	sqlite3_stmt *row;
	size_t count = 0;
	int err = database__query(
		&context->database, &row,
		"SELECT t.id, pid, tid, coalesce(own.comm, program.comm, '') FROM threads t "
		"LEFT JOIN (SELECT c_thread_id AS thread_id, comm, max(id) FROM comms GROUP BY 1) own "
		"ON own.thread_id = t.id "
		"LEFT JOIN (SELECT thread_id, comm, max(comm_id) FROM comm_threads JOIN comms c ON c.id = comm_id "
		"GROUP BY 1) program ON program.thread_id = t.id WHERE t.id > 0 ORDER BY t.id");

	fputs(",\"threads\":[", context->out);
	while (database__next_row(&context->database, row, &err)) {
		fprintf(context->out, "%s{\"id\":%lld", json__comma(&count),
			sqlite3_column_int64(row, 0));
		json__integer(context->out, "pid", sqlite3_column_int64(row, 1));
		json__integer(context->out, "tid", sqlite3_column_int64(row, 2));
		json__text(context->out, "comm", statement__text(row, 3));
		fputc('}', context->out);
	}
	fputc(']', context->out);
	sqlite3_finalize(row);
	return err;
}

/* A trace with no timeline still has its other panes. */
static int print_axes(struct context *context, struct tracks **tracks)
{
	int err = context__tracks(context, tracks);

	fputs(",\"axes\":[", context->out);
	for (size_t i = 0; !err && i < (*tracks)->axis_count; i++) {
		const struct axis *axis = &(*tracks)->axes[i];

		fprintf(context->out, "%s{\"name\":\"%s\",\"origin\":\"%lld\",\"length\":%lld}",
			i ? "," : "", axis->name, (long long)axis->origin, (long long)axis->length);
	}
	fputc(']', context->out);
	if (err != -ENODATA)
		return err;
	json__text(context->out, "no_timeline", TRACKS_LACKING);
	context->error.message[0] = '\0';
	return 0;
}

static void print_parts(struct context *context, const struct tracks *tracks)
{
	static const char *const tables[] = { "calls",	 "lines",    "inlines",
					      "markers", "syscalls", "captures" };

	fprintf(context->out, ",\"has\":{\"samples\":%s",
		tracks && tracks->events[EVENT_SAMPLES].count ? "true" : "false");
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		json__boolean(context->out, tables[i],
			      database__has_rows(&context->database, tables[i]));
	json__boolean(context->out, "language", language_frames__exist(&context->database));
	fputc('}', context->out);
}

int answer__trace(struct context *context)
{
	struct database *database = &context->database;
	struct tracks *tracks = NULL;
	int err;

	json__text(context->out, "name", context->file->name);
	database__warn_of_losses(database);
	err = print_info(context) ?: print_threads(context);
	if (!err)
		err = print_axes(context, &tracks);
	print_parts(context, tracks);
	if (!err)
		err = print_made(
			context, "metrics", "call_path_totals", "[]",
			"SELECT json_group_array(key) FROM call_path_totals t, json_each("
			"json_object('insns', total_insns, 'branches', total_branches, "
			"'period', total_period, 'time', total_time)) WHERE t.id = 1 AND value > 0",
			NULL);
	if (!err)
		err = print_made(context, "events", "markers", "[]",
				 "SELECT json_group_array(name) FROM %s",
				 question__sampled_events(database));
	return err   ?:
		       json__table_of(context->out, "crashes", database, "crashes",
				      database__has_table(database, "calls") ?
					      CRASHES(END_OF_LAST_CALL) :
					      CRASHES("NULL"),
				      100);
}
