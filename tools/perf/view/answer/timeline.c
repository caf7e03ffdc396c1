// SPDX-License-Identifier: GPL-2.0-or-later
/* The timeline, and the details of one call in it. */
#include <string.h>

#include "report/ask/slices.h"
#include "view/answer/answers.h"
#include "view/answer/json.h"

#define MAX_WIDTH 4096
#define USUAL_THREADS 64
#define MAX_THREADS 256
#define MAX_CALLERS 256

struct picture {
	struct context *context;
	struct tracks *tracks;
	struct viewport viewport;
	struct slices slices;
	size_t slices_done, track_count;
	struct hash functions; /* the ids of those that need a name */
};

/* Integers, which most positions are, print several times faster. */
static void print_position(FILE *out, double position)
{
	if (position == (double)(long long)position)
		fprintf(out, "%lld", (long long)position);
	else
		fprintf(out, "%.3f", position);
}

static int print_lane(struct picture *picture, int64_t thread, unsigned int lane)
{
	FILE *out = picture->context->out;
	size_t count = 0;
	int err = 0;

	fprintf(out, "%s{\"thread\":%lld,\"lane\":%u,\"calls\":[",
		json__comma(&picture->track_count), (long long)thread, lane);
	for (; !err && picture->slices_done < picture->slices.count; picture->slices_done++) {
		const struct slice *slice = &picture->slices.items[picture->slices_done];

		if (slice->thread != thread || slice->lane != lane)
			break;
		fputs(count++ ? ",[" : "[", out);
		print_position(out, slice->start);
		fputc(',', out);
		print_position(out, slice->end);
		fprintf(out, ",%u,%lld,%lld,%u,%lld]", slice->depth, (long long)slice->function,
			(long long)slice->id, slice->flags, (long long)slice->cost);
		err = hash__put(&picture->functions, slice->function, 0, picture);
	}
	fputc(']', out);
	return err;
}

/* What an event has between its position and its last value. */
static int print_details(struct picture *picture, sqlite3_stmt *lookup, const struct event *event)
{
	FILE *out = picture->context->out;
	int err = 0;

	if (!lookup) {
		fprintf(out, ",%lld", (long long)event->key);
		return hash__put(&picture->functions, event->key, 0, picture);
	}
	sqlite3_reset(lookup);
	sqlite3_bind_int64(lookup, 1, event->key);
	database__next_row(&picture->context->database, lookup, &err);
	for (int i = 0; i < sqlite3_column_count(lookup); i++) {
		fputc(',', out);
		json__value(out, statement__value(lookup, i));
	}
	return err;
}

static int print_events(struct picture *picture, int64_t thread, enum event_kind kind)
{
	static const struct {
		const char *name, *details;
		bool has_end;
	} kinds[EVENT_KINDS] = {
		[EVENT_SYSCALLS] = { "syscalls",
				     "SELECT name, result, path, id FROM syscalls WHERE id = ?",
				     true },
		[EVENT_MARKERS] = { "markers", .details = "SELECT text FROM markers WHERE id = ?" },
		[EVENT_GAPS] = { "gaps", "SELECT kind, message FROM trace_errors WHERE id = ?",
				 true },
		[EVENT_SAMPLES] = { .name = "samples" },
	};
	const struct axis *axis = picture->viewport.axis;
	struct event_groups groups = {};
	FILE *out = picture->context->out;
	sqlite3_stmt *lookup = NULL;
	size_t count = 0;
	int err = 0;

	/* A loss of unknown origin may concern any thread. */
	if (kind == EVENT_GAPS)
		err = tracks__group_events(picture->tracks, kind, 0, &picture->viewport, &groups);
	if (!err)
		err = tracks__group_events(picture->tracks, kind, thread, &picture->viewport,
					   &groups);
	if (!err && groups.count && kinds[kind].details)
		err = database__prepare(&picture->context->database, &lookup, kinds[kind].details,
					NULL);
	fprintf(out, ",\"%s\":[", kinds[kind].name);
	for (size_t i = 0; !err && i < groups.count; i++) {
		const struct event *event = groups.items[i].longest;

		fprintf(out, "%s[%lld", json__comma(&count),
			(long long)(event__start(event, axis) - axis->origin));
		if (kinds[kind].has_end)
			fprintf(out, ",%lld", (long long)(event__end(event, axis) - axis->origin));
		err = print_details(picture, lookup, event);
		fprintf(out, ",%zu]", groups.items[i].count);
	}
	fputc(']', out);
	sqlite3_finalize(lookup);
	vector__free(&groups);
	return err;
}

static int print_thread(struct picture *picture, int64_t thread)
{
	const struct slices *slices = &picture->slices;
	int err = print_lane(picture, thread, 0);

	for (enum event_kind kind = 0; !err && kind < EVENT_KINDS; kind++)
		err = print_events(picture, thread, kind);
	fputc('}', picture->context->out);
	while (!err && picture->slices_done < slices->count &&
	       slices->items[picture->slices_done].thread == thread) {
		err = print_lane(picture, thread, slices->items[picture->slices_done].lane);
		fputc('}', picture->context->out);
	}
	return err;
}

static int print_names(struct picture *picture)
{
	struct database *database = &picture->context->database;
	FILE *out = picture->context->out;
	sqlite3_stmt *row;
	size_t count = 0;
	int err = database__query(database, &row,
				  "SELECT " NAME_OR_DSO ", dso FROM symbols_view y WHERE id = ?");

	fputs(",\"names\":{", out);
	hash__for_each(slot, &picture->functions) {
		bool found;

		sqlite3_reset(row);
		sqlite3_bind_int64(row, 1, (int64_t)slot->first);
		found = database__next_row(database, row, &err);
		fprintf(out, "%s\"%lld\":{\"name\":", json__comma(&count), (long long)slot->first);
		json__value(out, value__text(found ? statement__text(row, 0) : "[unknown]"));
		json__text(out, "dso", found ? statement__text(row, 1) : "");
		fputc('}', out);
	}
	fputc('}', out);
	sqlite3_finalize(row);
	return err;
}

/* Only threads that exist, in order, and each once. */
static int choose_threads(struct context *context, struct viewport *viewport)
{
	const char *list = request__text(context->request, "threads");
	sqlite3_stmt *row;
	int err;

	if (list && list[strspn(list, "0123456789,")])
		return error__set(&context->error, BAD_REQUEST, "threads takes ids, with commas");
	err = database__query(&context->database, &row,
			      "SELECT id FROM threads WHERE id > 0 AND (%Q IS NULL OR "
			      "instr(',%q,', ',' || id || ',')) ORDER BY id LIMIT %d",
			      list, list ?: "", list ? MAX_THREADS : USUAL_THREADS);
	while (database__next_row(&context->database, row, &err))
		err = vector__push(&viewport->threads, sqlite3_column_int64(row, 0));
	sqlite3_finalize(row);
	return err;
}

static int choose_viewport(struct context *context, struct viewport *viewport)
{
	const struct request *request = context->request;
	struct error *error = &context->error;
	int err = context__axis(context, &viewport->axis);

	if (err)
		return err;
	viewport->to = (double)viewport->axis->length;
	viewport->width = 1024;
	err = request__number(request, "from", -MAX_POSITION, MAX_POSITION, &viewport->from, error) ?:
		      request__number(request, "to", viewport->from, MAX_POSITION, &viewport->to,
				      error);
	if (err)
		return err;
	return request__number(request, "width", 1, MAX_WIDTH, &viewport->width, error) ?:
		       choose_threads(context, viewport);
}

static int print_picture(struct picture *picture)
{
	FILE *out = picture->context->out;
	int err = 0;

	fprintf(out, ",\"from\":%.17g,\"to\":%.17g,\"step\":%.17g,\"tracks\":[",
		picture->viewport.from, picture->viewport.to, picture->slices.step);
	vector__for_each(thread, &picture->viewport.threads)
		err = err ?: print_thread(picture, *thread);
	fputc(']', out);
	return err ?: print_names(picture);
}

int answer__timeline(struct context *context)
{
	struct picture picture = { .context = context };
	int err = context__tracks(context, &picture.tracks) ?:
			  choose_viewport(context, &picture.viewport);

	if (!err)
		err = slices__find(&picture.slices, picture.tracks, &picture.viewport) ?:
			      print_picture(&picture);
	vector__free(&picture.slices);
	vector__free(&picture.viewport.threads);
	hash__free(&picture.functions);
	return err;
}

static int print_callers(struct context *context, int64_t call)
{
	sqlite3_stmt *row;
	size_t count = 0;
	int err = database__query(
		&context->database, &row,
		"WITH RECURSIVE up(id, parent_id, call_path_id, level) AS ("
		"SELECT id, parent_id, call_path_id, 0 FROM calls WHERE id = %lld UNION ALL "
		"SELECT c.id, c.parent_id, c.call_path_id, level + 1 FROM up CROSS JOIN calls c "
		"ON c.id = up.parent_id WHERE up.parent_id > 0 AND level < %d) "
		"SELECT up.id, y.id, " NAME_OR_DSO
		" FROM up CROSS JOIN call_paths p ON p.id = call_path_id "
		"LEFT JOIN symbols_view y ON y.id = p.symbol_id WHERE level > 0 ORDER BY level DESC",
		(long long)call, MAX_CALLERS);

	fputs(",\"stack\":[", context->out);
	while (database__next_row(&context->database, row, &err)) {
		fprintf(context->out, "%s{\"id\":%lld", json__comma(&count),
			sqlite3_column_int64(row, 0));
		json__integer(context->out, "function", sqlite3_column_int64(row, 1));
		json__text(context->out, "name", statement__text(row, 2));
		fputc('}', context->out);
	}
	fputc(']', context->out);
	sqlite3_finalize(row);
	return err;
}

static int print_call(struct context *context, const struct slice *slice)
{
	sqlite3_stmt *row;
	int err = database__query(
		&context->database, &row,
		"SELECT c.id, thread_id AS thread, tid, p.symbol_id AS function, " NAME_OR_DSO
		" AS name, y.dso, flags, insn_count AS insns, branch_count AS branches, "
		"return_time - call_time AS time FROM calls c LEFT JOIN threads t ON t.id = thread_id "
		"LEFT JOIN call_paths p ON p.id = call_path_id LEFT JOIN symbols_view y ON y.id = p.symbol_id "
		"WHERE c.id = %lld",
		(long long)slice->id);

	if (database__next_row(&context->database, row, &err))
		for (int i = 0; i < sqlite3_column_count(row); i++)
			json__member(context->out, sqlite3_column_name(row, i),
				     statement__value(row, i));
	sqlite3_finalize(row);
	fputs(",\"start\":", context->out);
	print_position(context->out, slice->start);
	fputs(",\"end\":", context->out);
	print_position(context->out, slice->end);
	json__integer(context->out, "depth", slice->depth);
	return err;
}

int answer__call(struct context *context)
{
	struct database *database = &context->database;
	const struct axis *axis;
	struct slice slice;
	int64_t id = 0;
	int err = request__integer(context->request, "id", 1, INT64_MAX, &id, &context->error) ?:
			  context__axis(context, &axis);

	if (!err)
		err = slice__of_call(&slice, context->tracks, axis, id);
	if (!err)
		err = print_call(context, &slice) ?: print_callers(context, id);
	if (!err)
		err = json__table_of(
			context->out, "captures", database, "captures",
			"SELECT name, value FROM captures_view WHERE call_id = %lld LIMIT 100", id);
	return err   ?:
		       json__table_of(
			       context->out, "syscalls", database, "syscalls",
			       "SELECT name, path, result, duration FROM syscalls WHERE call_id = %lld LIMIT 100",
			       id);
}
