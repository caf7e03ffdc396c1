// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/scope/totals.h"

#include <string.h>

#include "base/tree_walk.h"

#define COSTS(prefix)                                                                       \
	prefix "_branches bigint, " prefix "_insns bigint, " prefix "_time bigint, " prefix \
	       "_period bigint"

/* Of a function, or of the edge to it from @caller. */
struct sum {
	int64_t caller, symbol, calls;
	int64_t self[COST_KINDS], total[COST_KINDS];
	size_t on_stack; /* how often it is on the path that is being visited */
};

struct sums {
	struct hash by_key;
	VECTOR(struct sum *) all;
};

struct summer {
	const struct cost_tree *tree;
	struct sums functions, edges;
	struct arena memory;
};

int scope_totals__create(struct database *database)
{
	static const char *const statements[] = {
		"CREATE TEMP TABLE call_paths (id INTEGER PRIMARY KEY, parent_id bigint, symbol_id bigint, ip bigint)",
		"CREATE INDEX temp.call_paths_idx ON call_paths (parent_id)",
		"CREATE TEMP TABLE call_path_totals (id INTEGER PRIMARY KEY, calls bigint, " COSTS(
			"self") ", " COSTS("total") ")",
		"CREATE TEMP TABLE functions (id INTEGER PRIMARY KEY, file text, line integer, calls bigint, " COSTS(
			"self") ", " COSTS("total") ")",
		"CREATE TEMP TABLE call_edges (id INTEGER PRIMARY KEY, caller_id bigint, callee_id bigint, calls bigint, " COSTS(
			"total") ")",
		"CREATE TEMP TABLE definitions (id INTEGER PRIMARY KEY, file text, line integer)",
		"INSERT INTO temp.definitions SELECT id, file, line FROM main.functions",
	};
	int err = 0;

	for (size_t i = 0; !err && i < ARRAY_SIZE(statements); i++)
		err = database__execute(database, "%s", statements[i]);
	return err;
}

int scope_totals__own_symbols(struct database *database)
{
	int err = database__execute(
		database,
		"CREATE TEMP TABLE symbols (id INTEGER PRIMARY KEY, dso_id, sym_start, sym_end, binding, name)");

	if (err)
		return err;
	return database__execute(
		database,
		"INSERT INTO temp.symbols SELECT id, dso_id, sym_start, sym_end, binding, name FROM main.symbols");
}

int scope_totals__add_paths(struct database *database, const struct cost_tree *tree)
{
	sqlite3_stmt *insert;
	int err = database__prepare_temp(
		database, &insert, "INSERT OR IGNORE INTO temp.call_paths VALUES (?, ?, ?, ?)");

	for (size_t i = 0; !err && i < tree->nodes.count; i++) {
		const struct cost_node *node = tree->nodes.items[i];
		int64_t row[] = { node->id, node->parent ? node->parent->id : 0, node->symbol,
				  node->ip };

		err = database__insert(database, insert, row, ARRAY_SIZE(row));
	}
	sqlite3_finalize(insert);
	return err;
}

/* Inserts an id, a number of calls, and self and total costs. */
static int insert_costs(struct database *database, sqlite3_stmt *insert, int64_t id, int64_t calls,
			const int64_t self[COST_KINDS], const int64_t total[COST_KINDS])
{
	int64_t row[2 + 2 * COST_KINDS] = { id, calls };

	memcpy(row + 2, self, COST_KINDS * sizeof(*row));
	memcpy(row + 2 + COST_KINDS, total, COST_KINDS * sizeof(*row));
	return database__insert(database, insert, row, ARRAY_SIZE(row));
}

int scope_totals__add_path_totals(struct database *database, const struct cost_tree *tree)
{
	sqlite3_stmt *insert;
	int err = database__prepare_temp(
		database, &insert,
		"INSERT OR IGNORE INTO temp.call_path_totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");

	for (size_t i = 0; !err && i < tree->nodes.count; i++) {
		const struct cost_node *node = tree->nodes.items[i];

		if (node->calls || costs__any(node->total))
			err = insert_costs(database, insert, node->id, node->calls, node->self,
					   node->total);
	}
	sqlite3_finalize(insert);
	return err;
}

/* Recursion counts once: only the outermost of nested visits adds to a total. */
static int add_to_sum(struct summer *summer, struct sums *sums, int64_t caller,
		      const struct cost_node *node, bool entering)
{
	struct sum *sum = hash__find(&sums->by_key, caller, node->symbol);

	if (!sum) {
		sum = hash__find_or_add(&sums->by_key, caller, node->symbol, &summer->memory,
					sizeof(*sum));
		if (!sum || vector__push(&sums->all, sum))
			return -ENOMEM;
		*sum = (struct sum){ .caller = caller, .symbol = node->symbol };
	}
	if (!entering) {
		sum->on_stack--;
		return 0;
	}
	cost__add(&sum->calls, node->calls);
	costs__add(sum->self, node->self);
	if (!sum->on_stack++)
		costs__add(sum->total, node->total);
	return 0;
}

static int visit(void *context, size_t index, bool entering)
{
	struct summer *summer = context;
	const struct cost_node *node = summer->tree->nodes.items[index];
	int err = add_to_sum(summer, &summer->functions, 0, node, entering);

	if (!err && node->parent->parent)
		err = add_to_sum(summer, &summer->edges, node->parent->symbol, node, entering);
	return err;
}

static size_t parent_of(void *context, size_t index)
{
	const struct summer *summer = context;

	return summer->tree->nodes.items[index]->parent->index;
}

static int sum_up(struct summer *summer, const struct cost_tree *tree)
{
	summer->tree = tree;
	return tree_walk__run(&(struct tree_walk){ tree->nodes.count, parent_of, visit, summer });
}

static int insert_functions(struct database *database, const struct sums *functions)
{
	sqlite3_stmt *insert;
	int err = database__prepare_temp(
		database, &insert,
		"INSERT INTO temp.functions SELECT ?1, file, line, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10 "
		"FROM (SELECT 1) LEFT JOIN temp.definitions ON id = ?1");

	for (size_t i = 0; !err && i < functions->all.count; i++) {
		const struct sum *sum = functions->all.items[i];

		if (sum->calls || costs__any(sum->total))
			err = insert_costs(database, insert, sum->symbol, sum->calls, sum->self,
					   sum->total);
	}
	sqlite3_finalize(insert);
	return err;
}

static int insert_edges(struct database *database, const struct sums *edges)
{
	sqlite3_stmt *insert;
	int err = database__prepare_temp(
		database, &insert,
		"INSERT INTO temp.call_edges VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)");

	for (size_t i = 0; !err && i < edges->all.count; i++) {
		const struct sum *sum = edges->all.items[i];
		int64_t row[3 + COST_KINDS] = { sum->caller, sum->symbol, sum->calls };

		memcpy(row + 3, sum->total, sizeof(sum->total));
		if (sum->calls || costs__any(sum->total))
			err = database__insert(database, insert, row, ARRAY_SIZE(row));
	}
	sqlite3_finalize(insert);
	return err;
}

int scope_totals__add_functions(struct database *database, const struct cost_tree *tree)
{
	struct summer summer = {};
	int err = sum_up(&summer, tree);

	if (!err)
		err = insert_functions(database, &summer.functions) ?:
			      insert_edges(database, &summer.edges);
	hash__free(&summer.functions.by_key);
	hash__free(&summer.edges.by_key);
	vector__free(&summer.functions.all);
	vector__free(&summer.edges.all);
	arena__free(&summer.memory);
	return err;
}
