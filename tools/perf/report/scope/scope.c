// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/scope/scope.h"

#include "base/symbol_name.h"
#include "base/text.h"
#include "report/ask/lines.h"
#include "report/scope/blocked_time.h"
#include "report/scope/code_costs.h"
#include "report/scope/hidden_frames.h"
#include "report/scope/inline_frames.h"
#include "report/scope/language_frames.h"
#include "report/scope/path_costs.h"
#include "report/scope/site_costs.h"
#include "report/scope/totals.h"

/* Replaces @tree with @next, whose ids follow on. */
static void advance(struct cost_tree *tree, struct cost_tree *next)
{
	cost_tree__free(tree);
	*tree = *next;
}

static int hide_frames(struct cost_tree *tree, const struct scope *scope, struct database *database)
{
	struct cost_tree kept;
	int err = cost_tree__init(&kept, tree->last_id) ?:
			  hidden_frames__remove(&kept, tree, scope, database);

	advance(tree, &kept);
	if (!err && tree->nodes.count == 1)
		return database__lacks(database, "--hide and --show leave no function");
	return err;
}

static int keep_language(struct cost_tree *tree, struct database *database)
{
	struct cost_tree kept;
	int err = cost_tree__init(&kept, tree->last_id) ?:
			  language_frames__keep(&kept, tree, database);

	advance(tree, &kept);
	return err;
}

static int invert(struct cost_tree *tree, int64_t depth)
{
	struct cost_tree inverted;
	int err = cost_tree__init(&inverted, tree->last_id) ?:
			  cost_tree__invert(&inverted, tree, depth);

	advance(tree, &inverted);
	if (!err)
		cost_tree__add_up(tree);
	return err;
}

static int note_estimate(struct database *database, const struct inline_estimate *estimate)
{
	char *largest;
	int err = database__text(
		database, &largest,
		"SELECT printf('; so is the cost of ''%%s'' in ''%%s'' among the inlined functions that call it', "
		"a.name, b.name) FROM symbols a, symbols b WHERE a.id = %lld AND b.id = %lld AND %lld",
		(long long)estimate->callee, (long long)estimate->caller,
		(long long)estimate->cost);
	char *brief = err ? NULL : symbol_name__abbreviate(largest);

	if (!err)
		notice("%s: where a function has several call paths, inlined callers included, its cost is "
		       "shared among them by its averages%s",
		       database->path, brief ?: "");
	free(brief);
	sqlite3_free(largest);
	return err;
}

static int add_inlines(struct cost_tree *tree, struct database *database)
{
	struct inline_estimate estimate = {};
	struct cost_tree expanded;
	int err = cost_tree__init(&expanded, tree->last_id) ?:
			  inline_frames__add(&expanded, tree, database, &estimate);

	advance(tree, &expanded);
	return err || !estimate.is_needed ? err : note_estimate(database, &estimate);
}

/* Writes the totals, with the frames that the scope asks for. */
static int write_totals(struct cost_tree *tree, const struct scope *scope,
			struct database *database)
{
	int err = 0;

	if (scope->language)
		err = keep_language(tree, database);
	else if (scope->inlines)
		err = add_inlines(tree, database);
	if (!err && (scope->hide.count || scope->show.count))
		err = hide_frames(tree, scope, database);
	if (err)
		return err;
	cost_tree__add_up(tree);
	err = scope_totals__add_functions(database, tree);
	if (!err && scope->inverted_depth)
		err = invert(tree, scope->inverted_depth);
	if (!err && scope__changes_frames(scope))
		err = scope_totals__add_paths(database, tree);
	return err ?: scope_totals__add_path_totals(database, tree);
}

static int load_paths(struct cost_tree *tree, struct scope_rows *rows)
{
	int64_t last_id;
	int err = database__integer(rows->database, &last_id,
				    "SELECT max(id) FROM main.call_paths");

	if (!err)
		err = cost_tree__init(tree, last_id) ?: path_costs__load(tree, rows);
	if (err)
		return err;
	cost_tree__add_up(tree);
	if (scope__picks_rows(rows->scope) && !costs__any(cost_tree__root(tree)->total))
		return scope_rows__fail_as_empty(rows);
	return scope_totals__create(rows->database) ?:
						      scope_totals__add_paths(rows->database, tree);
}

/* Inlined frames can do without it, and then go by the whole trace's averages. */
static int count_code(const struct scope_rows *rows, unsigned int needs)
{
	struct database *database = rows->database;
	bool wants_lines = (needs & SCOPE_LINES) || rows->scope->inlines, possible;
	int err = wants_lines ? lines__check(database) : 0;

	if (!err && wants_lines && !rows->is_first_event)
		err = database__lacks(
			database,
			"lines and inlined functions are counted only for its first event");
	if (err || !scope__picks_rows(rows->scope) || !(wants_lines || (needs & SCOPE_LOOPS)))
		return err;
	if (database->is_estimate) {
		if (needs & SCOPE_LINES)
			notice("until this part is counted exactly, these are the whole trace's lines");
		return 0;
	}
	err = code_costs__are_possible(rows, &possible);
	if (!err && !possible && (needs & (SCOPE_LINES | SCOPE_LOOPS)))
		err = database__lacks(
			database,
			"the lines and loops of a part are added up from every branch or sample; export it whole");
	if (!err && possible && wants_lines)
		err = code_costs__make_lines(rows);
	if (!err && possible && rows->scope->inlines)
		err = site_costs__make(rows);
	if (!err && (needs & SCOPE_LOOPS))
		err = code_costs__make_loops(rows);
	return err;
}

/* A view in the file reads the file's tables. Its copy in TEMP reads those that hide them. */
static int copy_views(struct database *database)
{
	VECTOR(char *) views = {};
	sqlite3_stmt *row;
	int err = database__query(database, &row,
				  "SELECT sql FROM main.sqlite_schema WHERE type = 'view' "
				  "AND name NOT IN (SELECT name FROM temp.sqlite_schema)");

	/* Read them all first: the schema cannot change under a statement that reads it. */
	while (database__next_row(database, row, &err)) {
		const char *definition = text__after(statement__text(row, 0), "CREATE VIEW ");

		if (definition)
			err = vector__push(&views, sqlite3_mprintf("%s", definition));
	}
	sqlite3_finalize(row);
	vector__for_each(view, &views) {
		if (!err)
			err = *view ? database__execute(database, "CREATE TEMP VIEW %s", *view) :
				      -ENOMEM;
		sqlite3_free(*view);
	}
	vector__free(&views);
	return err;
}

static int warn_of_missing_costs(const struct scope *scope, struct database *database)
{
	bool is_filtered = false;
	int64_t left_out = 0;
	int err;

	if (scope__picks_rows(scope))
		err = database__is_filtered(database, &is_filtered);
	else
		err = database__integer(
			database, &left_out,
			"SELECT value FROM trace_info WHERE key = 'call_paths_left_out'");
	if (is_filtered)
		warning("%s: the export left rows out, so this may lack costs, or charge them to callers",
			database->path);
	if (left_out)
		warning("%s: the export left out its %lld cheapest call paths; here their cost is their callers'",
			database->path, (long long)left_out);
	return err;
}

static int apply(struct scope_rows *rows, unsigned int needs)
{
	const struct scope *scope = rows->scope;
	struct database *database = rows->database;
	bool wants_totals = (needs & SCOPE_TOTALS) || scope->call;
	struct cost_tree tree = {};
	int err = warn_of_missing_costs(scope, database);

	rows->wants_only_time = (needs & SCOPE_ONLY_TIME) || scope->time_part;
	if (!err && wants_totals)
		err = load_paths(&tree, rows);
	if (!err && (scope__picks_rows(scope) || scope->event))
		err = scope_rows__hide_others(rows) ?: blocked_time__hide_others(rows);
	if (!err)
		err = count_code(rows, needs);
	if (!err && wants_totals)
		err = write_totals(&tree, scope, database);
	cost_tree__free(&tree);
	return err ?: copy_views(database);
}

int scope__apply(const struct scope *scope, struct database *database, unsigned int needs)
{
	struct scope_rows rows;
	int err;

	if (scope__is_whole(scope))
		return 0;
	err = scope_rows__init(&rows, scope, database) ?: database__execute(database, "BEGIN");
	if (!err)
		err = apply(&rows, needs) ?: database__execute(database, "COMMIT");
	scope_rows__free(&rows);
	database->is_rebuilt = true;
	database->is_partial = scope__picks_rows(scope);
	database->has_chosen_event = scope->event;
	if (scope->time_part)
		database->time_part = scope->time_part == TIME_BLOCKED ? "blocked" : "running";
	return err;
}
