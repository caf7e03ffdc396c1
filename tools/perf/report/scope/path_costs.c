// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A branch trace's costs come from its calls, which are far fewer than its branches: a call adds
 * its cost to its own path, and takes it off its caller's. That is exact unless a range of time
 * cuts through a call. Then time is clipped, and branches and instructions are counted in samples.
 */
#include "report/scope/path_costs.h"

#include "report/ask/question.h"
#include "report/scope/blocked_time.h"

#define CALL_NOT_SEEN 1

#define CALL_COLUMNS                                                   \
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
	bool clipped; /* the scope's time holds only a part of some call */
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

/* The part of the call's cost that is in the scope's time. False if it is outside that time. */
static bool clip_call(struct loader *loader, sqlite3_stmt *row, int64_t costs[COST_KINDS],
		      bool *starts_inside)
{
	const struct scope *scope = loader->rows->scope;
	uint64_t start = max(sqlite3_column_int64(row, START), 0),
		 end = max(sqlite3_column_int64(row, END), (int64_t)start);
	uint64_t from = max(start, scope->from_time), to = min(end, scope->to_time ?: UINT64_MAX);

	if (from > to)
		return false;
	*starts_inside = from == start;
	costs[COST_TIME] = (int64_t)(to - from);
	costs[COST_BRANCHES] = max(sqlite3_column_int64(row, BRANCHES), 0);
	costs[COST_INSNS] = max(sqlite3_column_int64(row, INSNS), 0);
	costs[COST_PERIOD] = 0;
	if (to - from < end - start) {
		loader->clipped = true;
		costs[COST_BRANCHES] =
			(int64_t)((__int128)costs[COST_BRANCHES] * (to - from) / (end - start));
		costs[COST_INSNS] =
			(int64_t)((__int128)costs[COST_INSNS] * (to - from) / (end - start));
	}
	return true;
}

static int add_call(struct loader *loader, sqlite3_stmt *row)
{
	int64_t costs[COST_KINDS];
	struct cost_node *node;
	bool starts_inside;
	int err;

	if (!clip_call(loader, row, costs, &starts_inside))
		return 0;
	err = find_node(loader, sqlite3_column_int64(row, PATH), &node);
	if (err)
		return err;
	node->calls += starts_inside && !(sqlite3_column_int(row, FLAGS) & CALL_NOT_SEEN);
	costs__add(node->self, costs);
	for (int kind = 0; node->parent && node->parent->parent && kind < COST_KINDS; kind++)
		cost__add(&node->parent->self[kind], -costs[kind]);
	return 0;
}

static int load_calls(struct loader *loader)
{
	sqlite3_stmt *row;
	int err = database__query(loader->database, &row,
				  "SELECT " CALL_COLUMNS " FROM main.calls WHERE id > 0%s%s",
				  loader->rows->who, loader->rows->call_time);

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
	size_t low = 0, high = open->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (open->items[middle] < parent)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == open->count || open->items[low] != parent)
		return false;
	open->count = low + 1;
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
				  "SELECT " CALL_COLUMNS
				  ", 1%s FROM main.calls WHERE id >= %lld ORDER BY id",
				  loader->rows->who, call);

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

/* Replaces the estimates of clip_call() with counts, if the file has every branch. */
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
	err = loader->rows->scope->call ? load_subtree(loader) : load_calls(loader);
	if (err || !loader->clipped || loader->rows->wants_only_time)
		return err;
	return count_branches(loader);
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
	return err;
}
