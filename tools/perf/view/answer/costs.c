// SPDX-License-Identifier: GPL-2.0-or-later
/* The panes that show costs. Each asks what the report of the same name asks. */
#include <string.h>

#include "report/ask/call_graph.h"
#include "report/ask/calls.h"
#include "report/ask/functions.h"
#include "report/ask/lines.h"
#include "report/reports.h"
#include "view/answer/answers.h"
#include "view/answer/json.h"

#define MAX_FRAMES 20000
#define MAX_DEPTH 4096
#define MAX_TABLE_ROWS 100000
#define IDLE "no branch was taken in this selection"
#define WHOLE_TRACE (-1) /* as a function's id */

static void print_metric(struct context *context)
{
	json__text(context->out, "metric", context->question.metric->name);
	json__integer(context->out, "whole", context->question.whole);
}

/* Whether time is the selection's only cost, as it is within a system call. */
static bool is_idle(struct database *database)
{
	int64_t is_zero = 0;

	if (database->is_partial)
		database__integer(database, &is_zero,
				  "SELECT max(total_insns, total_branches, total_period) = 0 "
				  "FROM call_path_totals WHERE id = 1");
	return is_zero;
}

static int choose_metric(struct context *context)
{
	struct question *question = &context->question;
	int64_t last_symbol;
	int err;

	if (is_idle(&context->database)) {
		notice(IDLE ", so the cost shown is time");
		question->wanted_metric = "time";
	}
	question->lists_ids = true;
	err = question__choose_metric(question) ?: question__note_if_filtered(question);
	if (!err)
		err = database__integer(&context->database, &last_symbol,
					"SELECT max(id) FROM main.symbols");
	if (err)
		return err;
	print_metric(context);
	json__integer(context->out, "last_symbol", last_symbol);
	return 0;
}

/* The function that the request names, as subject__find() takes it. Free it with sqlite3_free(). */
static int name_subject(struct context *context, bool is_needed, char **name)
{
	const char *given = request__text(context->request, "name");
	int64_t id = WHOLE_TRACE;
	int err = request__integer(context->request, "fn", WHOLE_TRACE, INT64_MAX, &id,
				   &context->error);

	*name = NULL;
	if (err)
		return err;
	if (id == WHOLE_TRACE && !given)
		return is_needed ? error__set(&context->error, BAD_REQUEST, "name a function") : 0;
	*name = id == WHOLE_TRACE ? sqlite3_mprintf("%s", given) :
				    sqlite3_mprintf(SUBJECT_BY_ID "%lld", (long long)id);
	return *name ? 0 : -ENOMEM;
}

static int64_t function_of(const struct call_graph *graph, const struct frame *frame)
{
	return frame->parent || graph->subject.count ? frame->symbol : WHOLE_TRACE;
}

static int print_names(struct context *context, const struct call_graph *graph)
{
	struct hash named = {};
	FILE *out = context->out;
	size_t count = 0;
	int err = 0;

	fputs(",\"names\":{", out);
	vector__for_each(frame, &graph->frames) {
		const struct function *function = (*frame)->function;
		int64_t id = function_of(graph, *frame);

		if (err || hash__find(&named, id, 0))
			continue;
		err = hash__put(&named, id, 0, *frame);
		fprintf(out, "%s\"%lld\":{\"name\":", json__comma(&count), (long long)id);
		json__value(out, value__text(function->name));
		json__text(out, "dso", function->dso);
		json__text(out, "source", function->source);
		fputc('}', out);
	}
	fputc('}', out);
	hash__free(&named);
	return err;
}

static int print_graph(struct context *context, const struct call_graph *graph)
{
	size_t count = 0;

	fputs(",\"frames\":[", context->out);
	vector__for_each(each, &graph->frames) {
		const struct frame *frame = *each;

		fprintf(context->out, "%s[%lld,%lld,%lld,%lld,%lld,%lld]", json__comma(&count),
			(long long)frame->depth, (long long)function_of(graph, frame),
			(long long)frame->total, (long long)frame->self, (long long)frame->calls,
			(long long)frame->start);
	}
	fputc(']', context->out);
	json__boolean(context->out, "too_small", graph->too_small);
	json__boolean(context->out, "too_deep", graph->too_deep);
	if (question__lacks_call_chains(&context->question))
		notice("the samples have no call chains, so the graph is flat; record with -g");
	return print_names(context, graph);
}

int answer__graph(struct context *context)
{
	struct call_graph_limits limits = { 0.01, 256, MAX_FRAMES, .by_name = true };
	const struct request *request = context->request;
	struct call_graph graph = {};
	char *name = NULL;
	int err = request__number(request, "percent", 0, 100, &limits.percent, &context->error) ?:
			  request__integer(request, "depth", 0, MAX_DEPTH, &limits.depth,
					   &context->error);

	if (!err)
		err = name_subject(context, false, &name) ?: choose_metric(context);
	if (!err)
		err = call_graph__load(&graph, &context->question, name, limits) ?:
			      print_graph(context, &graph);
	call_graph__free(&graph);
	sqlite3_free(name);
	return err;
}

int answer__functions(struct context *context)
{
	const char *sort = request__text(context->request, "sort") ?: "self";
	int64_t limit = 5000;
	sqlite3_stmt *rows;
	int err;

	if (strcmp(sort, "self") != 0 && strcmp(sort, "total") != 0 && strcmp(sort, "calls") != 0)
		return error__set(&context->error, BAD_REQUEST, "sort takes self, total or calls");
	err = request__integer(context->request, "limit", 1, MAX_TABLE_ROWS, &limit, &context->error) ?:
		      choose_metric(context);
	if (!err)
		err = functions__top(&context->question, sort, NULL, limit, &rows);
	return err ?: json__table(context->out, "functions", &context->database, rows);
}

static int about_subject(struct context *context,
			 int (*print)(struct context *, const struct subject *))
{
	struct subject subject = {};
	char *name;
	int err = name_subject(context, true, &name);

	if (!err)
		err = subject__find(&subject, &context->question, name) ?: print(context, &subject);
	subject__free(&subject);
	sqlite3_free(name);
	return err;
}

static int print_neighbours(struct context *context, const struct subject *subject,
			    enum neighbours which)
{
	sqlite3_stmt *rows;
	int err = functions__neighbours(&context->question, subject, which, MAX_TABLE_ROWS, &rows);

	return err   ?:
		       json__table(context->out, which == CALLERS ? "callers" : "callees",
				   &context->database, rows);
}

/* Says so if the compiler put some of the function's work in clones, or in its callers. */
static int note_rest(struct context *context, struct subject subject, const char *name)
{
	const struct request *request = context->request;
	enum inlining inlining = INLINED_NOWHERE;
	int err = 0;

	subject.name = name;
	if (!request__flag(request, "inline") && !request__flag(request, "language"))
		err = code_subject__inlining(&context->database, name, &inlining);
	if (inlining != INLINED_NOWHERE)
		notice("'%s' was also inlined; only its real calls count here, unless Inlined is on",
		       name);
	return err ?: subject__note_clones(&subject, &context->database);
}

static int print_function(struct context *context, const struct subject *subject)
{
	char *name;
	int err = database__text(&context->database, &name,
				 "SELECT name FROM symbols WHERE id IN %s", subject->ids);

	if (!err)
		err = note_rest(context, *subject, name);
	json__text(context->out, "name", name);
	sqlite3_free(name);
	json__integer(context->out, "calls", subject->calls);
	json__integer(context->out, "self", subject->self);
	json__integer(context->out, "total", subject->total);
	if (question__lacks_call_chains(&context->question))
		notice("the samples have no call chains; record with -g for callers and callees");
	if (err)
		return err;
	return print_neighbours(context, subject, CALLERS) ?:
		       print_neighbours(context, subject, CALLEES);
}

int answer__function(struct context *context)
{
	return choose_metric(context) ?: about_subject(context, print_function);
}

static void print_distribution(FILE *out, const struct distribution *spread)
{
	json__integer(out, "calls", spread->calls);
	json__integer(out, "least", spread->least);
	json__integer(out, "median", spread->median);
	json__integer(out, "p99", spread->p99);
	json__integer(out, "most", spread->most);
	fputs(",\"buckets\":[", out);
	for (size_t i = 0; i < spread->bucket_count; i++) {
		fprintf(out, "%s{\"calls\":%lld", i ? "," : "",
			(long long)spread->buckets[i].calls);
		json__integer(out, "least", spread->buckets[i].least);
		json__integer(out, "most", spread->buckets[i].most);
		fputc('}', out);
	}
	fputc(']', out);
}

static int find_spread(struct context *context, const struct subject *subject)
{
	char *key = sqlite3_mprintf("%s %s", context->question.metric->name, subject->ids);
	int err = key ? 0 : -ENOMEM;

	if (key && strcmp(key, context->spread_key ?: "") != 0)
		err = calls__distribution(&context->question, subject->ids, &context->spread);
	sqlite3_free(context->spread_key);
	context->spread_key = err ? NULL : key;
	if (err)
		sqlite3_free(key);
	return err;
}

static int print_calls(struct context *context, const struct subject *subject)
{
	const struct request *request = context->request;
	struct bucket range = { .most = INT64_MAX };
	struct error *error = &context->error;
	int64_t limit = USUAL_ROWS;
	sqlite3_stmt *rows;
	int err = request__integer(request, "least", 0, INT64_MAX, &range.least, error) ?:
			  request__integer(request, "most", 0, INT64_MAX, &range.most, error);

	if (!err)
		err = request__integer(request, "limit", 1, MAX_TABLE_ROWS, &limit, error) ?:
			      find_spread(context, subject);
	if (err)
		return err;
	print_distribution(context->out, &context->spread);
	err = calls__costliest(&context->question, subject->ids, &context->spread, &range, limit,
			       &rows);
	return err ?: json__table(context->out, "costliest", &context->database, rows);
}

int answer__calls(struct context *context)
{
	const char *name = request__text(context->request, "name");
	int err = (name ? calls__check_not_inlined(&context->database, name) : 0) ?:
			  calls__choose_metric(&context->question);

	if (err)
		return err;
	print_metric(context);
	return calls__warn_if_filtered(&context->database) ?: about_subject(context, print_calls);
}

/* This reads every call, so the page asks for it apart from the costs, which are quick. */
int answer__undecided(struct context *context)
{
	sqlite3_stmt *rows;
	int err = database__query(
		&context->database, &rows,
		"SELECT p.symbol_id AS id, count(*) AS calls FROM calls c "
		"CROSS JOIN main.call_paths p ON p.id = c.call_path_id WHERE c.flags & 8 GROUP BY 1");

	return err ?: json__table(context->out, "functions", &context->database, rows);
}

/* The report's JSON is an array of lines. The database has its scope already. */
int answer__source(struct context *context)
{
	struct report_options options = {
		.metric = request__text(context->request, "event") ? "period" : NULL,
		.format = LISTING_JSON,
		.disassemble = request__flag(context->request, "disassemble"),
		.distrusts_paths = true,
	};
	struct report report;
	char *name;
	int err = name_subject(context, true, &name);

	options.subject = name;
	report__init(&report, &options, &context->database, context->out);
	fputs(",\"lines\":", context->out);
	if (!err && is_idle(&context->database))
		err = database__lacks(&context->database, IDLE ", so no line has a count");
	if (!err)
		err = report__annotate(&report);
	context->question = report.question;
	if (!err)
		print_metric(context);
	sqlite3_free(name);
	return err;
}
