// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The export counts each "copy" of an inlined function, but not for each call path. So a path's
 * cost is shared among its function's copies as the function's whole cost is, and a callee among
 * the copies that call it by their numbers of calls. That is exact for a function with one path
 * and a callee that only one copy calls. The self costs of functions add up exactly in any case.
 *
 * A node of the old tree can so have several "images" in the new one, each with a share of it.
 */
#include "report/scope/inline_frames.h"

#include "base/interrupt.h"
#include "report/scope/totals.h"

/* Past these, the smallest images are dropped, and deeper copies stand beside their parents. */
#define MAX_IMAGES 16
#define MAX_INLINE_DEPTH 256

/* Branches and time are not counted by copy, and are shared as instructions are. */
enum weight_kind { BY_INSNS, BY_PERIOD, WEIGHT_KINDS };

struct copy {
	struct copy *parent; /* NULL if it is inlined straight into its function */
	struct copy *next; /* of the same function */
	int64_t symbol;
	int depth;
	int64_t weight[WEIGHT_KINDS]; /* its self cost, or what is left of it to hand out */
};

/* A function that has copies in it. */
struct host {
	struct copy *copies;
	int64_t weight[WEIGHT_KINDS]; /* that of its copies and its own code together */
	int64_t in_tree[WEIGHT_KINDS]; /* its self cost in the tree */
	size_t paths;
};

/* Where a function calls one callee from. */
struct site {
	struct copy *copy; /* NULL for the function's own code */
	double weight;
	struct site *next;
};

struct image {
	struct cost_node *node;
	double share; /* those of one node add up to 1 */
};

struct images {
	struct image *items;
	size_t count;
};

struct expander {
	struct cost_tree *expanded;
	struct database *database;
	struct hash copies; /* by id */
	struct hash hosts; /* by symbol */
	struct hash sites; /* the first of a list, by the symbols of caller and callee */
	struct images *images; /* by the index of the old node */
	struct arena memory;
	struct inline_estimate *estimate;
};

/* A file's name without its folders, which differ with the path by which it was included. */
#define LAST_PART(file) "replace(" file ", rtrim(" file ", replace(" file ", '/', '')), '')"

/*
 * All copies of a function get one symbol: its own if it was also called, or else a new one. Static
 * functions of one name in two files stay apart.
 */
static const char *const make_symbols[] = {
	"CREATE TEMP TABLE copies AS SELECT i.id, i.name, y.dso_id, decl_file, decl_line, " LAST_PART(
		"decl_file") " AS home FROM main.inlines i JOIN main.symbols y ON y.id = i.symbol_id",

	"CREATE TEMP TABLE originals AS SELECT name, dso_id, home, min(decl_file) AS file, min(decl_line) AS line, "
	"NULL AS symbol FROM temp.copies GROUP BY 1, 2, 3",

	"CREATE INDEX temp.originals_idx ON originals (name, dso_id)",
	"CREATE INDEX temp.symbols_idx ON symbols (name, dso_id)",

	"UPDATE temp.originals AS o SET symbol = (SELECT min(id) FROM temp.symbols y LEFT JOIN temp.definitions d USING (id) "
	"WHERE y.name = o.name AND y.dso_id = o.dso_id AND coalesce(" LAST_PART(
		"nullif(d.file, '')") " = o.home, 1))",

	/* A copy with no linkage name lacks the parameters. ')' is the character after '('. */
	"UPDATE temp.originals AS o SET symbol = (SELECT min(id) FROM temp.symbols y JOIN temp.definitions d USING (id) "
	"WHERE y.name BETWEEN o.name || '(' AND o.name || ')' AND y.dso_id = o.dso_id AND d.line = o.line "
	"AND NOT instr(y.name, ' [clone ')) WHERE symbol IS NULL",

	"UPDATE temp.originals SET symbol = rowid + (SELECT max(id) FROM temp.symbols) WHERE symbol IS NULL",
	"INSERT OR IGNORE INTO temp.symbols SELECT symbol, dso_id, 0, 0, 0, name FROM temp.originals",
	"INSERT OR IGNORE INTO temp.definitions SELECT symbol, file, line FROM temp.originals",

	/* Go does not say where an inlined function is defined. Its first line that ran will do. */
	"UPDATE temp.definitions SET file = first.file, line = first.line FROM "
	"(SELECT symbol, l.file, min(l.line) AS line FROM main.lines l JOIN temp.copies c ON c.id = l.inline_id "
	"JOIN temp.originals o USING (name, dso_id) WHERE c.home IS NULL AND l.line > 0 GROUP BY symbol) first "
	"WHERE id = symbol AND definitions.file IS NULL",
};

static int add_copy(struct expander *expander, sqlite3_stmt *row)
{
	struct copy *parent = hash__find(&expander->copies, sqlite3_column_int64(row, 1), 0), *copy;
	struct host *host;

	if (parent && parent->depth == MAX_INLINE_DEPTH - 1)
		parent = parent->parent;
	host = hash__find_or_add(&expander->hosts, sqlite3_column_int64(row, 2), 0,
				 &expander->memory, sizeof(*host));
	copy = arena__alloc(&expander->memory, sizeof(*copy));
	if (!host || !copy)
		return -ENOMEM;
	*copy = (struct copy){ parent, host->copies, sqlite3_column_int64(row, 3),
			       .depth = parent ? parent->depth + 1 : 0 };
	host->copies = copy;
	for (int kind = 0; kind < WEIGHT_KINDS; kind++)
		copy->weight[kind] = max(sqlite3_column_int64(row, 4 + kind), 0);
	return hash__put(&expander->copies, sqlite3_column_int64(row, 0), 0, copy);
}

/* Every copy is loaded, but its weight is the scope's where that has its own table of them. */
static int load_copies(struct expander *expander)
{
	sqlite3_stmt *row;
	int err = database__query(
		expander->database, &row,
		"SELECT c.id, i.parent_id, i.symbol_id, o.symbol, w.self_insns, w.self_period FROM temp.copies c "
		"JOIN main.inlines i USING (id) LEFT JOIN inlines w USING (id) "
		"JOIN temp.originals o ON o.name = c.name AND o.dso_id = c.dso_id AND o.home IS c.home ORDER BY c.id");

	while (database__next_row(expander->database, row, &err))
		err = add_copy(expander, row);
	sqlite3_finalize(row);
	return err;
}

static int weigh_hosts(struct expander *expander, const struct cost_tree *tree)
{
	sqlite3_stmt *row;
	int err =
		database__query(expander->database, &row,
				"SELECT symbol_id, sum(insns), sum(period) FROM lines GROUP BY 1");

	while (database__next_row(expander->database, row, &err)) {
		struct host *host = hash__find(&expander->hosts, sqlite3_column_int64(row, 0), 0);

		for (int kind = 0; host && kind < WEIGHT_KINDS; kind++)
			host->weight[kind] = max(sqlite3_column_int64(row, 1 + kind), 0);
	}
	sqlite3_finalize(row);
	vector__for_each(node, &tree->nodes) {
		struct host *host = (*node)->parent ?
					    hash__find(&expander->hosts, (*node)->symbol, 0) :
					    NULL;

		if (host && costs__any((*node)->self)) {
			cost__add(&host->in_tree[BY_INSNS], (*node)->self[COST_INSNS]);
			cost__add(&host->in_tree[BY_PERIOD], (*node)->self[COST_PERIOD]);
			host->paths++;
		}
	}
	return err;
}

static int load_sites(struct expander *expander)
{
	sqlite3_stmt *row;
	int err = database__query(
		expander->database, &row,
		"SELECT symbol_id, callee_id, inline_id, iif(calls, calls, period) AS weight FROM main.inline_calls WHERE weight > 0");

	while (database__next_row(expander->database, row, &err)) {
		int64_t caller = sqlite3_column_int64(row, 0),
			callee = sqlite3_column_int64(row, 1);
		struct site *site = arena__alloc(&expander->memory, sizeof(*site));

		if (site)
			*site = (struct site){ hash__find(&expander->copies,
							  sqlite3_column_int64(row, 2), 0),
					       sqlite3_column_double(row, 3),
					       hash__find(&expander->sites, caller, callee) };
		err = site ? hash__put(&expander->sites, caller, callee, site) : -ENOMEM;
	}
	sqlite3_finalize(row);
	return err;
}

/* The frame of @copy, under the frame of the function that it is in. NULL when out of memory. */
static struct cost_node *enter_copy(struct expander *expander, struct cost_node *node,
				    const struct copy *copy)
{
	int64_t symbols[MAX_INLINE_DEPTH];
	int count = 0;

	for (; copy; copy = copy->parent)
		symbols[count++] = copy->symbol;
	while (node && count)
		node = cost_tree__child(expander->expanded, node, symbols[--count]);
	return node;
}

struct candidate {
	struct cost_node *caller;
	const struct copy *copy;
	double share;
};

/* Keeps the MAX_IMAGES largest. */
static void offer(struct candidate *candidates, size_t *count, struct candidate candidate)
{
	size_t smallest = 0;

	if (*count < MAX_IMAGES) {
		candidates[(*count)++] = candidate;
		return;
	}
	for (size_t i = 1; i < MAX_IMAGES; i++)
		if (candidates[i].share < candidates[smallest].share)
			smallest = i;
	if (candidate.share > candidates[smallest].share)
		candidates[smallest] = candidate;
}

static void note_shared_callee(struct inline_estimate *estimate, const struct cost_node *node)
{
	int64_t cost = node->total[COST_INSNS] ?: node->total[COST_PERIOD];

	estimate->is_needed = true;
	if (cost > estimate->cost)
		*estimate = (struct inline_estimate){ true, node->parent->symbol, node->symbol,
						      cost };
}

static int make_images(struct expander *expander, const struct cost_node *node)
{
	static const struct site own_code = { .weight = 1 };
	const struct site *sites =
		hash__find(&expander->sites, node->parent->symbol, node->symbol) ?: &own_code;
	struct images *callers = &expander->images[node->parent->index],
		      *images = &expander->images[node->index];
	struct candidate candidates[MAX_IMAGES] = {};
	double sum = 0;

	for (size_t i = 0; i < callers->count; i++)
		for (const struct site *site = sites; site; site = site->next)
			offer(candidates, &images->count,
			      (struct candidate){ callers->items[i].node, site->copy,
						  callers->items[i].share * site->weight });
	if (sites->next && costs__any(node->total))
		note_shared_callee(expander->estimate, node);
	images->items = arena__alloc(&expander->memory, images->count * sizeof(*images->items));
	if (!images->items)
		return -ENOMEM;
	for (size_t i = 0; i < images->count; i++)
		sum += candidates[i].share;
	for (size_t i = 0; i < images->count; i++) {
		struct cost_node *caller = enter_copy(expander, candidates[i].caller,
						      candidates[i].copy);

		images->items[i].node =
			caller ? cost_tree__child(expander->expanded, caller, node->symbol) : NULL;
		images->items[i].share = candidates[i].share / sum;
		if (!images->items[i].node)
			return -ENOMEM;
	}
	return 0;
}

/*
 * Moves the copies' part of @cost from @node to their frames. If @uses_up, it is taken off their
 * weights, so that over all paths each copy gets just what the export counted for it.
 */
static int share_with_copies(struct expander *expander, struct host *host, struct cost_node *node,
			     enum cost_kind kind, int64_t cost, bool uses_up)
{
	enum weight_kind by = kind == COST_PERIOD ? BY_PERIOD : BY_INSNS;
	int64_t whole = host->weight[by], passed = 0, given = 0;

	for (struct copy *copy = host->copies; copy && cost > 0 && whole > 0; copy = copy->next) {
		struct cost_node *frame;
		int64_t part;

		if (!copy->weight[by])
			continue;
		passed += min(copy->weight[by], whole - passed);
		part = (int64_t)((__int128)cost * passed / whole) - given;
		if (!part)
			continue;
		frame = enter_copy(expander, node, copy);
		if (!frame)
			return -ENOMEM;
		cost__add(&frame->self[kind], part);
		given += part;
		copy->weight[by] -= uses_up ? part : 0;
	}
	node->self[kind] -= given;
	if (uses_up) {
		host->weight[by] -= cost;
		host->in_tree[by] -= cost;
	}
	return 0;
}

/* The part of @amount between two cumulative shares. The parts add up to it exactly. */
static int64_t part_of(int64_t amount, double from, double to)
{
	int64_t start = (int64_t)((long double)amount * from + 0.5L);

	return (to >= 1 ? amount : (int64_t)((long double)amount * to + 0.5L)) - start;
}

static int add_costs(struct expander *expander, const struct cost_node *node)
{
	/* Instructions come after the costs that are shared by their weights, which they use up. */
	static const enum cost_kind order[] = { COST_BRANCHES, COST_TIME, COST_INSNS, COST_PERIOD };
	const struct images *images = &expander->images[node->index];
	struct host *host = node->parent ? hash__find(&expander->hosts, node->symbol, 0) : NULL;
	double from = 0;
	int err = 0;

	for (size_t i = 0; !err && i < images->count; i++) {
		double to = i + 1 < images->count ? min(from + images->items[i].share, 1) : 1;
		struct cost_node *image = images->items[i].node;

		cost__add(&image->calls, from < 1 ? part_of(node->calls, from, to) : 0);
		for (int j = 0; !err && from < 1 && j < COST_KINDS; j++) {
			enum cost_kind kind = order[j];
			enum weight_kind by = kind == COST_PERIOD ? BY_PERIOD : BY_INSNS;
			bool is_counted = kind == COST_INSNS || kind == COST_PERIOD;
			int64_t cost = part_of(node->self[kind], from, to);

			cost__add(&image->self[kind], cost);
			if (!host || !cost)
				continue;
			expander->estimate->is_needed |= host->paths > 1 ||
							 host->in_tree[by] != host->weight[by];
			err = share_with_copies(expander, host, image, kind, cost,
						is_counted &&
							host->in_tree[by] == host->weight[by]);
		}
		from = to;
	}
	return err;
}

static int expand(struct expander *expander, const struct cost_tree *tree)
{
	struct image *root = arena__alloc(&expander->memory, sizeof(*root));
	int err = 0;

	if (!root)
		return -ENOMEM;
	*root = (struct image){ cost_tree__root(expander->expanded), 1 };
	expander->images[0] = (struct images){ root, 1 };
	for (size_t i = 0; !err && i < tree->nodes.count; i++) {
		if (i)
			err = interrupted() ? -EINTR : make_images(expander, tree->nodes.items[i]);
		if (!err)
			err = add_costs(expander, tree->nodes.items[i]);
	}
	return err;
}

int inline_frames__add(struct cost_tree *expanded, const struct cost_tree *tree,
		       struct database *database, struct inline_estimate *estimate)
{
	struct expander expander = { expanded, database,
				     .images = calloc(tree->nodes.count, sizeof(struct images)),
				     .estimate = estimate };
	int err = expander.images ? scope_totals__own_symbols(database) : -ENOMEM;

	for (size_t i = 0; !err && i < ARRAY_SIZE(make_symbols); i++)
		err = database__execute(database, "%s", make_symbols[i]);
	if (!err)
		err = load_copies(&expander) ?: weigh_hosts(&expander, tree);
	if (!err)
		err = load_sites(&expander) ?: expand(&expander, tree);
	free(expander.images);
	hash__free(&expander.copies);
	hash__free(&expander.hosts);
	hash__free(&expander.sites);
	arena__free(&expander.memory);
	return err;
}
