// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Paths are read parents first, so one pass builds the tree. Nothing here recurses:
 * a trace may be half a million calls deep.
 */
#include "report/ask/call_graph.h"

#include <assert.h>
#include <string.h>

#include "base/hash.h"
#include "report/ask/base_name.h"

#define MAX_FRAMES_LOADED 16000000

enum { PATH_ID, PATH_PARENT, PATH_SYMBOL, PATH_IS_ROOT, PATH_CALLS, PATH_SELF, PATH_TOTAL };

struct loader {
	struct call_graph *graph;
	struct question *question;
	struct frame *root;
	struct frame beyond; /* stands for every path past the limit of depth */
	struct hash by_path; /* call path id -> frame */
	struct hash by_parent_and_symbol; /* -> frame */
	struct hash functions; /* symbol id -> struct function */
};

/* Saturates, and ignores negative costs: a damaged database may hold any number. */
static void add_cost(int64_t *sum, int64_t cost)
{
	if (cost > 0 && __builtin_add_overflow(*sum, cost, sum))
		*sum = INT64_MAX;
}

static int loader__new_frame(struct loader *loader, struct frame *parent, int64_t symbol,
			     struct frame **made)
{
	struct call_graph *graph = loader->graph;
	struct frame *frame;

	if (graph->frames.count == MAX_FRAMES_LOADED)
		return database__lacks(loader->question->database,
				       "has over %d call paths; narrow them with --depth",
				       MAX_FRAMES_LOADED);
	*made = frame = arena__alloc(&graph->arena, sizeof(*frame));
	if (!frame)
		return -ENOMEM;
	*frame = (struct frame){ parent, .symbol = symbol,
				 .depth = parent ? parent->depth + 1 : 0 };
	return vector__push(&graph->frames, frame) ?:
		       hash__put(&loader->by_parent_and_symbol, (uintptr_t)parent, symbol, frame);
}

static int loader__add_path(struct loader *loader, sqlite3_stmt *row)
{
	struct frame *parent, *frame = loader->root;
	int64_t symbol;

	assert(loader->root);
	parent = hash__find(&loader->by_path, sqlite3_column_int64(row, PATH_PARENT), 0);
	if (!parent && !sqlite3_column_int(row, PATH_IS_ROOT))
		return 0;
	symbol = sqlite3_column_int64(row, PATH_SYMBOL);
	if (!parent)
		frame->symbol = symbol;
	else if (parent->depth >= loader->graph->limits.depth)
		frame = &loader->beyond;
	else
		frame = hash__find(&loader->by_parent_and_symbol, (uintptr_t)parent, symbol);
	if (!frame) {
		int err = loader__new_frame(loader, parent, symbol, &frame);

		if (err)
			return err;
	}
	add_cost(&frame->calls, sqlite3_column_int64(row, PATH_CALLS));
	add_cost(&frame->self, sqlite3_column_int64(row, PATH_SELF));
	add_cost(&frame->total, sqlite3_column_int64(row, PATH_TOTAL));
	return hash__put(&loader->by_path, sqlite3_column_int64(row, PATH_ID), 0, frame);
}

static int64_t least_total(const struct call_graph *graph, int64_t root_total)
{
	double least = (double)root_total * graph->limits.percent / 100;

	if (least >= (double)root_total)
		return root_total;
	return (int64_t)least + ((int64_t)least < least); /* rounded up */
}

/* Walks down from the root, and so reads only the paths that are shown and their children. */
static int loader__prepare_descent(struct loader *loader, sqlite3_stmt **statement)
{
	const struct call_graph *graph = loader->graph;

	return question__prepare(
		loader->question, statement,
		"WITH RECURSIVE tree(id, parent_id, symbol_id, depth) AS (\n"
		"  SELECT id, parent_id, symbol_id, 0 FROM call_paths WHERE id = 1\n"
		"  UNION ALL\n"
		"  SELECT p.id, p.parent_id, p.symbol_id, depth + 1\n"
		"  FROM tree CROSS JOIN call_paths p ON p.parent_id = tree.id\n"
		"  CROSS JOIN call_path_totals t ON t.id = p.id\n"
		"  WHERE p.id > tree.id AND depth <= %lld AND t.total_$ >= %lld)\n"
		"SELECT id, parent_id, symbol_id, id = 1 AS is_root, calls, self_$, total_$\n"
		"FROM tree CROSS JOIN call_path_totals USING (id)",
		(long long)graph->limits.depth,
		(long long)least_total(graph, loader->question->whole));
}

static int loader__prepare(struct loader *loader, sqlite3_stmt **statement)
{
	const struct call_graph *graph = loader->graph;
	/* Paths merge under a subject and at a sample's unknown code, so small ones count too. */
	bool merges = graph->subject.count || question__is_sampled(loader->question);

	if (!merges && graph->limits.percent > 0)
		return loader__prepare_descent(loader, statement);
	return question__prepare(
		loader->question, statement,
		"SELECT p.id, p.parent_id, p.symbol_id,\n"
		"       %s %s AS is_root,\n"
		"       t.calls, t.self_$, t.total_$\n"
		"FROM call_path_totals t CROSS JOIN call_paths p ON p.id = t.id\n"
		"WHERE t.total_$ >= 0 ORDER BY t.id",
		graph->subject.count ? "p.symbol_id IN" : "p.id =", graph->subject.ids ?: "1");
}

static int by_total(const void *a, const void *b)
{
	const struct frame *left = *(struct frame *const *)a, *right = *(struct frame *const *)b;

	return three_way(right->total, left->total) ?: three_way(left->symbol, right->symbol);
}

static int by_name(const void *a, const void *b)
{
	const struct frame *left = *(struct frame *const *)a, *right = *(struct frame *const *)b;

	return strcmp(left->function->name, right->function->name) ?: by_total(a, b);
}

/* Drops the frames whose total is below @least, but never the root. */
static void call_graph__keep_from(struct call_graph *graph, int64_t least)
{
	size_t kept = 1;

	assert(graph->frames.count);
	for (size_t i = 1; i < graph->frames.count; i++)
		if (graph->frames.items[i]->total >= least)
			graph->frames.items[kept++] = graph->frames.items[i];
	graph->frames.count = kept;
}

static void call_graph__sort(struct call_graph *graph, int (*order)(const void *, const void *))
{
	qsort(graph->frames.items + 1, graph->frames.count - 1, sizeof(struct frame *), order);
}

static void call_graph__prune(struct call_graph *graph)
{
	call_graph__keep_from(graph, least_total(graph, graph->frames.items[0]->total));
	call_graph__sort(graph, by_total);
	if (graph->limits.frames && graph->frames.count > graph->limits.frames) {
		int64_t first_dropped = graph->frames.items[graph->limits.frames]->total;

		add_cost(&first_dropped, 1);
		call_graph__keep_from(graph, first_dropped);
	}
}

static const char *copy_column(struct arena *arena, sqlite3_stmt *row, int column)
{
	const char *text = row ? statement__text(row, column) : "";

	return arena__copy(arena, text, strlen(text));
}

static int loader__name_frame(struct loader *loader, sqlite3_stmt *lookup, struct frame *frame)
{
	struct arena *arena = &loader->graph->arena;
	struct function *function;
	int found;

	frame->function = hash__find(&loader->functions, frame->symbol, 0);
	if (frame->function)
		return 0;
	sqlite3_reset(lookup);
	sqlite3_bind_int64(lookup, 1, frame->symbol);
	found = database__step(loader->question->database, lookup);
	if (found < 0)
		return found;
	frame->function = function = arena__alloc(arena, sizeof(*function));
	if (!function)
		return -ENOMEM;
	function->name = found ? copy_column(arena, lookup, 0) : "[unknown]";
	function->dso = copy_column(arena, found ? lookup : NULL, 1);
	function->source = copy_column(arena, found ? lookup : NULL, 2);
	function->file = copy_column(arena, found ? lookup : NULL, 3);
	if (!function->name || !function->dso || !function->source || !function->file)
		return -ENOMEM;
	if (found) {
		const char *base = statement__text(lookup, 5);

		function->line = sqlite3_column_int64(lookup, 4);
		function->base_hash = hash__bytes(base, strlen(base));
	}
	return hash__put(&loader->functions, frame->symbol, 0, function);
}

static int loader__name_frames(struct loader *loader)
{
	static const struct function whole_trace = { "all", "", "", .source = "" };
	static const char sql[] =
		"SELECT " NAME_OR_DSO ", y.dso, " SOURCE_OF_F
		", f.file, f.line, iif(y.name = 'unknown', y.dso, " BASE_NAME(
			"y.name") ") FROM symbols_view y "
				  "LEFT JOIN functions f ON f.id = y.id WHERE y.id = ?";
	struct call_graph *graph = loader->graph;
	sqlite3_stmt *lookup;
	int err = database__prepare(loader->question->database, &lookup, sql, NULL);

	for (size_t i = 0; !err && i < graph->frames.count; i++)
		err = loader__name_frame(loader, lookup, graph->frames.items[i]);
	sqlite3_finalize(lookup);
	if (!graph->subject.count)
		loader->root->function = &whole_trace;
	return err;
}

/* Links siblings in the order of the frames, then lists the frames depth first. */
static void call_graph__arrange(struct call_graph *graph)
{
	struct frame *frame = graph->frames.items[0];

	while (graph->frames.count > 1) {
		struct frame *child = graph->frames.items[--graph->frames.count];

		child->sibling = child->parent->child;
		child->parent->child = child;
	}
	for (graph->frames.count = 0; frame;) {
		struct frame *parent = frame->parent;

		if (parent) {
			frame->total = min(frame->total, parent->unshown);
			frame->start = parent->start + (parent->total - parent->unshown);
			parent->unshown -= frame->total;
		}
		frame->unshown = frame->total;
		graph->frames.items[graph->frames.count++] = frame;
		if (frame->child) {
			frame = frame->child;
			continue;
		}
		while (frame && !frame->sibling)
			frame = frame->parent;
		frame = frame ? frame->sibling : NULL;
	}
	vector__for_each(each, &graph->frames)
		if ((*each)->unshown > (*each)->self && (*each)->depth < graph->limits.depth)
			graph->too_small = true;
}

static int loader__check_paths(struct loader *loader)
{
	struct database *database = loader->question->database;
	int64_t left_out;
	int err =
		database__integer(database, &left_out,
				  "SELECT value FROM trace_info WHERE key = 'call_paths_left_out'");

	if (left_out && !database->is_rebuilt)
		warning("%s: its %lld cheapest call paths were left out of the export",
			database->path, (long long)left_out);
	if (!err && !loader->by_path.count)
		return database__lacks(loader->question->database, "has no call path to '%s'",
				       loader->graph->subject.name ?: "any function");
	return err;
}

static int loader__load(struct loader *loader, sqlite3_stmt *paths)
{
	struct call_graph *graph = loader->graph;
	int err = loader__new_frame(loader, NULL, 0, &loader->root);

	while (database__next_row(loader->question->database, paths, &err))
		err = loader__add_path(loader, paths);
	if (!err)
		err = loader__check_paths(loader);
	if (err)
		return err;
	graph->too_deep = loader->beyond.total > 0;
	call_graph__prune(graph);
	err = loader__name_frames(loader);
	if (err)
		return err;
	if (graph->limits.by_name)
		call_graph__sort(graph, by_name);
	call_graph__arrange(graph);
	return 0;
}

int call_graph__load(struct call_graph *graph, struct question *question, const char *subject,
		     struct call_graph_limits limits)
{
	struct loader loader = { graph, question, .beyond.depth = INT64_MAX };
	sqlite3_stmt *paths = NULL;
	int err = 0;

	*graph = (struct call_graph){ .limits = limits };
	if (subject)
		err = subject__find(&graph->subject, question, subject);
	if (!err)
		err = loader__prepare(&loader, &paths);
	if (paths)
		err = loader__load(&loader, paths);
	sqlite3_finalize(paths);
	hash__free(&loader.by_path);
	hash__free(&loader.by_parent_and_symbol);
	hash__free(&loader.functions);
	return err;
}

int call_graph__match(struct call_graph *a, struct call_graph *b)
{
	struct hash unmatched = {}; /* a's frames, by parent and name */
	int err = 0;

	/* Backwards, so that of siblings with one name, the first is kept. */
	for (size_t i = a->frames.count - 1; !err && i > 0; i--) {
		struct frame *frame = a->frames.items[i];

		err = hash__put(&unmatched, (uintptr_t)frame->parent, frame->function->base_hash,
				frame);
	}
	for (size_t i = 0; !err && i < b->frames.count; i++) {
		struct frame *frame = b->frames.items[i];

		if (frame->parent)
			frame->match = hash__remove(&unmatched, (uintptr_t)frame->parent->match,
						    frame->function->base_hash);
		else
			frame->match = a->frames.items[0];
		if (frame->match)
			frame->match->match = frame;
	}
	hash__free(&unmatched);
	return err;
}

void call_graph__free(struct call_graph *graph)
{
	vector__free(&graph->frames);
	subject__free(&graph->subject);
	arena__free(&graph->arena);
}
