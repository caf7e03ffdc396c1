// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A branch trace's costs come from its calls, which are far fewer than its branches: a call adds
 * its cost to its own path, and takes it off its caller's. That is exact unless a range of time
 * cuts through a call. Then time is clipped, and branches and instructions are counted in samples.
 */
#include "report/scope/path_costs.h"

#include "base/search.h"
#include "report/ask/question.h"
#include "report/scope/blocked_time.h"
#include "report/scope/sampled_calls.h"

#define CALL_NOT_SEEN 1

#define COLUMNS_READ                                                   \
	"id, parent_id, call_path_id, thread_id, call_id, return_id, " \
	"call_time, return_time, branch_count, insn_count, flags"
enum {
	ID,
	PARENT,
	PATH,
	THREAD,
	CALL_SAMPLE,
	RETURN_SAMPLE,
	START,
	END,
	BRANCHES,
	INSNS,
	FLAGS,
	WEIGHT,
	IS_CHOSEN
};

struct file_path {
	int64_t id, symbol, ip;
};

struct loader {
	struct cost_tree *tree;
	struct scope_rows *rows;
	struct database *database;
	struct hash nodes; /* by (path id, 0); for samples with no call chain by (symbol id, 1) */
	sqlite3_stmt *path_by_id;
	VECTOR(struct file_path) missing; /* scratch for find_node() */
	VECTOR(struct cost_node *) clipped; /* of calls that are only partly in the scope's range */
};

static int add_node(struct loader *loader, struct cost_node *parent, struct file_path path,
		    struct cost_node **node)
{
	*node = cost_tree__add(loader->tree, parent, path.id, path.symbol);
	if (!*node)
		return -ENOMEM;
	(*node)->ip = path.ip;
	return hash__put(&loader->nodes, path.id, 0, *node);
}

/* *@parent is 1, the root, for a path that is missing or out of order. */
static int read_path(struct loader *loader, int64_t id, struct file_path *path, int64_t *parent)
{
	sqlite3_stmt *row = loader->path_by_id;
	int err = 0;

	*path = (struct file_path){ .id = id };
	*parent = 1;
	sqlite3_reset(row);
	sqlite3_bind_int64(row, 1, id);
	if (database__next_row(loader->database, row, &err)) {
		if (sqlite3_column_int64(row, 0) < id)
			*parent = sqlite3_column_int64(row, 0);
		path->symbol = sqlite3_column_int64(row, 1);
		path->ip = sqlite3_column_int64(row, 2);
	}
	return err;
}

/* Reads the path and those of its callers that the tree lacks. */
static int find_node(struct loader *loader, int64_t id, struct cost_node **node)
{
	int err = 0;

	loader->missing.count = 0;
	for (*node = NULL; !*node;) {
		struct file_path path;

		*node = id <= 1 ? cost_tree__root(loader->tree) : hash__find(&loader->nodes, id, 0);
		if (!*node)
			err = read_path(loader, id, &path, &id) ?:
				      vector__push(&loader->missing, path);
		if (err)
			return err;
	}
	while (!err && loader->missing.count)
		err = add_node(loader, *node, loader->missing.items[--loader->missing.count], node);
	return err;
}

/*
 * The file's totals. As for calls, a total is added to its path and taken off the parent, so the
 * cost of paths that the export left out stays with their callers.
 */
static int load_totals(struct loader *loader)
{
	sqlite3_stmt *row;
	int err = database__query(
		loader->database, &row,
		"SELECT id, calls, total_branches, total_insns, total_time, total_period "
		"FROM main.call_path_totals WHERE id > 0 ORDER BY id");

	while (database__next_row(loader->database, row, &err)) {
		struct cost_node *node;

		err = find_node(loader, sqlite3_column_int64(row, 0), &node);
		if (err)
			break;
		node->calls = max(sqlite3_column_int64(row, 1), 0);
		for (int kind = 0; kind < COST_KINDS; kind++) {
			int64_t total = max(sqlite3_column_int64(row, 2 + kind), 0);

			cost__add(&node->self[kind], total);
			if (node->parent)
				cost__add(&node->parent->self[kind], -total);
		}
	}
	sqlite3_finalize(row);
	return err;
}

/* The part of a call that is in a range. */
struct overlap {
	uint64_t inside, whole;
	bool is_outside, has_start;
};

static struct overlap find_overlap(sqlite3_stmt *row, int start_column, uint64_t from, uint64_t to)
{
	uint64_t start = max(sqlite3_column_int64(row, start_column), 0),
		 end = max(sqlite3_column_int64(row, start_column + 1), (int64_t)start);

	from = max(start, from);
	to = min(end, to ?: UINT64_MAX);
	return (struct overlap){ from > to ? 0 : to - from, end - start, from > to, from == start };
}

static int64_t scale(int64_t cost, double factor)
{
	return factor == 1 ? cost : (int64_t)min((double)cost * factor, 9e18);
}

static int add_call(struct loader *loader, sqlite3_stmt *row)
{
	const struct scope_rows *rows = loader->rows;
	struct overlap time = find_overlap(row, START, rows->from_time, rows->to_time);
	struct overlap part = rows->to_sample ? find_overlap(row, CALL_SAMPLE, rows->from_sample,
							     rows->to_sample) :
						time;
	double weight = sqlite3_column_double(row, WEIGHT);
	double share = part.inside < part.whole ? (double)part.inside / (double)part.whole : 1;
	int64_t costs[COST_KINDS] = {
		[COST_BRANCHES] = scale(max(sqlite3_column_int64(row, BRANCHES), 0),
					weight * share),
		[COST_INSNS] = scale(max(sqlite3_column_int64(row, INSNS), 0), weight * share),
		[COST_TIME] = scale((int64_t)time.inside, weight),
	};
	struct cost_node *node;
	int err;

	if (scope__has_time(rows->scope) ? time.is_outside : part.is_outside)
		return 0;
	err = find_node(loader, sqlite3_column_int64(row, PATH), &node);
	if (!err && share < 1)
		err = vector__push(&loader->clipped, node);
	if (err)
		return err;
	if (part.has_start && !(sqlite3_column_int(row, FLAGS) & CALL_NOT_SEEN))
		cost__add(&node->calls, scale(1, weight + 0.5));
	costs__add(node->self, costs);
	for (int kind = 0; node->parent && node->parent->parent && kind < COST_KINDS; kind++)
		cost__add(&node->parent->self[kind], -costs[kind]);
	return 0;
}

/* SQL for a call's weight, and the table of the calls. */
static const char *weight_of_call(const struct loader *loader)
{
	return loader->database->is_estimate ? "weight" : "1.0";
}

static const char *table_of_calls(const struct loader *loader)
{
	return loader->database->is_estimate ? SAMPLED_CALLS : "main.calls";
}

static int load_calls(struct loader *loader)
{
	sqlite3_stmt *row;
	int err = database__query(loader->database, &row,
				  "SELECT " COLUMNS_READ ", %s FROM %s WHERE id > 0%s%s",
				  weight_of_call(loader), table_of_calls(loader), loader->rows->who,
				  loader->rows->call_time);

	while (database__next_row(loader->database, row, &err))
		err = add_call(loader, row);
	sqlite3_finalize(row);
	return err;
}

static int subtree__add(struct subtree *subtree, int64_t call, int64_t thread)
{
	bool knows_thread = false;

	vector__for_each(known, &subtree->threads)
		knows_thread |= *known == thread;
	if (!knows_thread && vector__push(&subtree->threads, thread))
		return -ENOMEM;
	if (!subtree->calls.count || vector__last(&subtree->calls)->last != call - 1)
		return vector__push(&subtree->calls, (struct id_range){ call, call });
	vector__last(&subtree->calls)->last = call;
	return 0;
}

/* Whether @parent is among the @open calls, whose ids ascend. If so, those after it are closed. */
static bool return_to(struct id_list *open, int64_t parent)
{
	size_t at = first_where(i, open->count, open->items[i] >= parent);

	if (at == open->count || open->items[at] != parent)
		return false;
	open->count = at + 1;
	return true;
}

/* Calls are numbered as they begin, so a call's callees follow it. @row is at the call itself. */
static int walk_subtree(struct loader *loader, sqlite3_stmt *row)
{
	struct subtree *subtree = &loader->rows->subtree;
	int64_t own_thread = sqlite3_column_int64(row, THREAD);
	struct id_list open = {};
	int err = 0;

	do {
		int64_t id = sqlite3_column_int64(row, ID),
			thread = sqlite3_column_int64(row, THREAD);

		if (open.count && !return_to(&open, sqlite3_column_int64(row, PARENT))) {
			if (thread == own_thread && subtree->return_sample &&
			    sqlite3_column_int64(row, CALL_SAMPLE) > subtree->return_sample)
				break;
			continue;
		}
		err = vector__push(&open, id);
		if (!err)
			err = subtree__add(subtree, id, thread);
		if (!err && sqlite3_column_int(row, IS_CHOSEN))
			err = add_call(loader, row);
	} while (database__next_row(loader->database, row, &err));
	vector__free(&open);
	return err;
}

static int load_subtree(struct loader *loader)
{
	long long call = min(loader->rows->scope->call, INT64_MAX);
	struct subtree *subtree = &loader->rows->subtree;
	struct cost_node *top;
	struct file_path path;
	sqlite3_stmt *row;
	int64_t parent;
	int err = database__query(loader->database, &row,
				  "SELECT " COLUMNS_READ
				  ", %s, 1%s FROM %s WHERE id >= %lld ORDER BY id",
				  weight_of_call(loader), loader->rows->who, table_of_calls(loader),
				  call);

	if (database__next_row(loader->database, row, &err) &&
	    sqlite3_column_int64(row, ID) == call) {
		subtree->call_sample = sqlite3_column_int64(row, CALL_SAMPLE);
		subtree->return_sample = sqlite3_column_int64(row, RETURN_SAMPLE);
		err = read_path(loader, max(sqlite3_column_int64(row, PATH), 2), &path, &parent) ?:
			      add_node(loader, cost_tree__root(loader->tree), path, &top);
		if (!err)
			err = walk_subtree(loader, row);
	} else if (!err) {
		err = database__lacks(loader->database,
				      "has no call %lld; 'perf-db report calls FUNCTION' lists ids",
				      call);
	}
	sqlite3_finalize(row);
	return err;
}

/* Replaces the estimates of add_call() with counts, if the file has every branch. */
static int count_branches(struct loader *loader)
{
	const struct scope_rows *rows = loader->rows;
	sqlite3_stmt *row;
	bool has_all;
	char *of_call;
	int err = database__has_every_branch(loader->database, &has_all);

	if (err || !has_all) {
		warning("%s: without every branch, the instructions and branches of calls that are "
			"partly in that time are estimated; --by time is exact",
			loader->database->path);
		return err;
	}
	of_call = scope_rows__samples_of_call(rows);
	if (!of_call)
		return -ENOMEM;
	vector__for_each(node, &loader->tree->nodes)
		(*node)->self[COST_BRANCHES] = (*node)->self[COST_INSNS] = 0;
	err = database__query(
		loader->database, &row,
		"SELECT call_path_id, insn_count FROM main.samples WHERE " IS_TRACED_BRANCH
		"%s%s%z",
		rows->who, rows->sample_time, of_call);
	while (database__next_row(loader->database, row, &err)) {
		/* A path that no call of the scope has belongs to another coroutine. */
		struct cost_node *node = hash__find(&loader->nodes, sqlite3_column_int64(row, 0),
						    0);

		if (node) {
			node->self[COST_BRANCHES]++;
			cost__add(&node->self[COST_INSNS], sqlite3_column_int64(row, 1));
		}
	}
	sqlite3_finalize(row);
	return err;
}

/* The totals count "f.cold" as part of f, and samples do not. */
static int find_node_without_chain(struct loader *loader, int64_t symbol, struct cost_node **node)
{
	int64_t path;
	int err;

	*node = hash__find(&loader->nodes, symbol, 1);
	if (*node)
		return 0;
	err = database__integer(
		loader->database, &path,
		"SELECT p.id FROM main.call_paths p WHERE parent_id = 1 AND symbol_id = iif("
		"%lld IN (SELECT id FROM main.functions), %lld, (SELECT f.id FROM main.symbols s, main.symbols f "
		"WHERE s.id = %lld AND f.dso_id = s.dso_id AND (instr(s.name, f.name || '.cold') = 1 "
		"OR instr(s.name, f.name || ' [clone .cold') = 1)))",
		(long long)symbol, (long long)symbol, (long long)symbol);
	if (!err && path)
		err = find_node(loader, path, node);
	else if (!err)
		*node = cost_tree__child(loader->tree, cost_tree__root(loader->tree), symbol);
	if (err)
		return err;
	return *node ? hash__put(&loader->nodes, symbol, 1, *node) : -ENOMEM;
}

/* Takes and finalizes rows of a path (0 for a sample with no call chain), a symbol and a period. */
static int add_periods(struct loader *loader, sqlite3_stmt *row)
{
	int err = 0;

	while (database__next_row(loader->database, row, &err)) {
		int64_t path = sqlite3_column_int64(row, 0);
		struct cost_node *node;

		if (path)
			err = find_node(loader, path, &node);
		else
			err = find_node_without_chain(loader, sqlite3_column_int64(row, 1), &node);
		if (!err)
			cost__add(&node->self[COST_PERIOD], sqlite3_column_int64(row, 2));
	}
	sqlite3_finalize(row);
	return err;
}

static int load_periods(struct loader *loader)
{
	const struct scope_rows *rows = loader->rows;
	struct database *database = loader->database;
	sqlite3_stmt *row;
	int err;

	if (!scope__picks_rows(rows->scope) && database__has_table(database, "event_totals"))
		err = database__query(
			database, &row,
			"SELECT call_path_id, 0, period FROM main.event_totals WHERE evsel_id IN (%s)",
			rows->events);
	else if (!database__has_rows(database, "samples") ||
		 !database__has_column(database, "samples", "period"))
		return database__lacks(
			database, "a part of a sampled recording is added up from its samples; "
				  "export it without --no-samples, --totals-only or --columns");
	else
		err = database__query(
			database, &row,
			"SELECT call_path_id, symbol_id, period FROM main.samples WHERE evsel_id IN (%s) AND flags = 0%s%s",
			rows->events, rows->who, rows->sample_time);
	return err ?: add_periods(loader, row);
}

static int load_traced(struct loader *loader)
{
	int err;

	if (!database__has_rows(loader->database, "calls"))
		return database__lacks(
			loader->database,
			"a part of a trace is added up from its calls; export it without --totals-only");
	err = sampled_calls__make(loader->rows);
	if (!err && loader->database->is_estimate)
		err = scope_rows__find_samples(loader->rows);
	if (!err)
		err = loader->rows->scope->call ? load_subtree(loader) : load_calls(loader);
	if (err || !loader->clipped.count || loader->rows->wants_only_time)
		return err;
	if (!loader->database->is_estimate)
		return count_branches(loader);
	vector__for_each(node, &loader->clipped)
		err = err ?: sampled_calls__limit_self(loader->database, *node);
	return err;
}

static int load(struct loader *loader)
{
	const struct scope *scope = loader->rows->scope;
	int64_t is_traced, is_sampled;
	int err;

	if (!scope__picks_rows(scope))
		return scope->event ? load_periods(loader) : load_totals(loader);
	err = database__integer(loader->database, &is_traced, "SELECT total_branches OR total_time FROM main.call_path_totals WHERE id = 1") ?:
		      database__integer(
			      loader->database, &is_sampled,
			      "SELECT total_period FROM main.call_path_totals WHERE id = 1");
	if (err)
		return err;
	if (scope->call && !is_traced)
		return database__lacks(loader->database,
				       "samples show no single calls; that takes a branch trace");
	if (scope->call || (is_traced && !scope->event))
		err = load_traced(loader);
	if (err || scope->call || !is_sampled)
		return err;
	/* A trace's calls are answer enough where the samples beside it were left out. */
	if (is_traced && !scope->event && !database__has_rows(loader->database, "samples"))
		return 0;
	return load_periods(loader);
}

/* Leaves only the part of each path's time that the scope asks for. */
static int split_time(struct loader *loader)
{
	const struct scope *scope = loader->rows->scope;
	bool wants_blocked = scope->time_part == TIME_BLOCKED;
	sqlite3_stmt *row;
	int err = blocked_time__by_path(loader->rows, &row);

	vector__for_each(node, &loader->tree->nodes)
		if (wants_blocked)
			(*node)->self[COST_TIME] = 0;
	while (database__next_row(loader->database, row, &err)) {
		int64_t path = sqlite3_column_int64(row, 0),
			time = max(sqlite3_column_int64(row, 1), 0);
		struct cost_node *node = hash__find(&loader->nodes, path, 0);

		if (!node && !scope->call)
			err = find_node(loader, path, &node);
		if (!err && node)
			cost__add(&node->self[COST_TIME], wants_blocked ? time : -time);
	}
	sqlite3_finalize(row);
	return err;
}

int path_costs__load(struct cost_tree *tree, struct scope_rows *rows)
{
	struct loader loader = { tree, rows, .database = rows->database };
	int err = database__query(
		loader.database, &loader.path_by_id,
		"SELECT parent_id, symbol_id, ip FROM main.call_paths WHERE id = ?");

	if (!err)
		err = load(&loader);
	if (!err && rows->scope->time_part)
		err = split_time(&loader);
	sqlite3_finalize(loader.path_by_id);
	hash__free(&loader.nodes);
	vector__free(&loader.missing);
	vector__free(&loader.clipped);
	return err;
}
