// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/answer/answer.h"

#include <string.h>

#include "base/text.h"
#include "view/answer/answers.h"
#include "view/answer/json.h"
#include "view/answer/selection.h"

/* Of SQLite, in one worker. Large sorts and TEMP tables go to files. */
#define MAX_SQLITE_BYTES (256 << 20)

static const struct route routes[] = {
	{ "/api/trace", answer__trace, PANE_TIMELINE, .starts_page = true },
	{ "/api/timeline", answer__timeline, .pane = PANE_TIMELINE },
	{ "/api/call", answer__call, .pane = PANE_TIMELINE },
	{ "/api/schema", answer__schema, .pane = PANE_TIMELINE },
	{ "/api/graph", answer__graph, .pane = PANE_GRAPH },
	{ "/api/functions", answer__functions, .pane = PANE_FUNCTIONS },
	{ "/api/function", answer__function, .pane = PANE_FUNCTIONS },
	{ "/api/calls", answer__calls, .pane = PANE_CALLS },
	{ "/api/undecided", answer__undecided, .pane = PANE_UNDECIDED },
	{ "/api/source", answer__source, .pane = PANE_SOURCE },
	{ "/api/sql", answer__sql, PANE_SQL, .has_body = true },
};

/* What was printed to standard error. */
struct notes {
	char *text;
	size_t size;
	FILE *real_stderr;
};

const struct route *route__find(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(routes); i++)
		if (!strcmp(routes[i].path, path))
			return &routes[i];
	return NULL;
}

void reply__fail(struct reply *reply, unsigned int status, const char *why)
{
	FILE *out;

	free(reply->json);
	*reply = (struct reply){ .status = status };
	out = open_memstream(&reply->json, &reply->size);
	if (!out)
		return;
	fputs("{\"error\":", out);
	json__value(out, value__text(why));
	fputc('}', out);
	fclose(out);
}

/* The questions warn on standard error, and the page should show that. */
static int notes__start(struct notes *notes)
{
	FILE *stream = open_memstream(&notes->text, &notes->size);

	if (!stream)
		return -ENOMEM;
	notes->real_stderr = stderr;
	stderr = stream;
	return 0;
}

/* The caller frees the result. */
static char *notes__stop(struct notes *notes)
{
	fclose(stderr);
	stderr = notes->real_stderr;
	return notes->text;
}

/* The page shows one file, so a message need not name it. */
static const char *without_prefixes(const char *message, const char *path)
{
	const char *rest;

	message = text__after(message, "perf-db: ") ?: message;
	message = text__after(message, "warning: ") ?: message;
	rest = text__after(message, path);
	return (rest ? text__after(rest, ": ") : NULL) ?: message;
}

static void print_notes(struct context *context, const char *lines, size_t *count)
{
	char *copy = strdup(lines ?: ""), *rest;

	for (char *line = copy ? strtok_r(copy, "\n", &rest) : NULL; line;
	     line = strtok_r(NULL, "\n", &rest)) {
		fputs(json__comma(count), context->out);
		json__value(context->out, value__text(without_prefixes(line, context->file->path)));
	}
	free(copy);
}

/* Opens the database anew unless it has this selection already. Takes over @selection. */
static int enter_selection(struct context *context, enum pane pane, struct request *selection)
{
	struct notes notes;
	int err;

	if (context->selection.items && selection->count == context->selection.count &&
	    !memcmp(selection->items, context->selection.items, selection->count))
		return 0;
	context__close(context);
	context->selection = *selection;
	*selection = (struct request){};
	sqlite3_hard_heap_limit64(MAX_SQLITE_BYTES);
	err = notes__start(&notes);
	if (!err) {
		err = database__open(&context->database, context->file->path, &context->error) ?:
			      selection__apply(context, pane);
		context->selection_notes = notes__stop(&notes);
	}
	if (err)
		context__close(context);
	return err;
}

static int print_answer(struct context *context, const struct route *route)
{
	struct notes notes;
	size_t count = 0;
	char *text;
	int err = notes__start(&notes);

	if (err)
		return err;
	fprintf(context->out, "{\"estimated\":%s",
		context->database.is_estimate ? "true" : "false");
	err = route->answer(context);
	text = notes__stop(&notes);
	fputs(",\"notes\":[", context->out);
	print_notes(context, context->selection_notes, &count);
	print_notes(context, text, &count);
	fputs("]}", context->out);
	free(text);
	return err;
}

static enum http_status status_of(int err)
{
	if (err == BAD_REQUEST)
		return HTTP_BAD_REQUEST;
	return err == -EFBIG ? HTTP_TOO_LARGE : HTTP_UNANSWERABLE;
}

int answer__make(struct context *context, const struct route *route, const struct request *request,
		 struct reply *reply)
{
	const char *metric = request__text(request, "by");
	struct request selection = {};
	int err;

	*reply = (struct reply){ .status = HTTP_OK };
	context->error.message[0] = '\0';
	context->request = request;
	context->question = (struct question){ &context->database, .wanted_metric = metric };
	if (!metric && request__text(request, "event"))
		context->question.wanted_metric = "period";
	context->out = open_memstream(&reply->json, &reply->size);
	if (!context->out)
		return -ENOMEM;
	err = selection__extract(&selection, request, route->pane);
	if (!err)
		err = enter_selection(context, route->pane, &selection) ?:
			      print_answer(context, route);
	vector__free(&selection);
	if (fclose(context->out) && !err)
		err = -ENOMEM;
	if (err)
		reply__fail(reply, status_of(err),
			    without_prefixes(error__message(&context->error, err),
					     context->file->path));
	return 0;
}
