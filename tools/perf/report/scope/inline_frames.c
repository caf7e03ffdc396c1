// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The export counts each "copy" of an inlined function, but not for each call path. So a path's
 * self cost is shared among its function's copies as the function's whole cost is, and the self
 * costs of functions add up exactly. A callee's total is known for each path and calling copy.
 *
 * A node of the old tree can so have several "images" in the new one. Each starts with its part of
 * the node's total. The node's self cost and its children then take theirs from the images, in
 * proportion to what those have left, so that every image ends with just the total that it had.
 */
#include "report/scope/inline_frames.h"

#include <string.h>

#include "base/interrupt.h"
#include "report/scope/inline_images.h"
#include "report/scope/totals.h"

/* Past these, the smallest images are merged, and deeper copies stand beside their parents. */
#define MAX_IMAGES 32 /* or as many as the node has sites, or its parent has images */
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
	bool is_unknown; /* the calls were not seen, and count for the own code */
	int64_t amounts[AMOUNT_KINDS];
	struct site *next;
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
	struct hash path_sites; /* the first of a list, by the id of the callee's path */
	struct images *images; /* by the index of the old node */
	VECTOR(struct image) by_site, candidates; /* scratch for make_images() */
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

/* Takes and finalizes rows of the two keys in @sites, a copy, and the amounts. */
static int add_sites(struct expander *expander, struct hash *sites, sqlite3_stmt *row)
{
	int err = 0;

	while (database__next_row(expander->database, row, &err)) {
		int64_t first = sqlite3_column_int64(row, 0), second = sqlite3_column_int64(row, 1);
		struct site *site = arena__alloc(&expander->memory, sizeof(*site));

		if (!site) {
			err = -ENOMEM;
			break;
		}
		site->copy = hash__find(&expander->copies, sqlite3_column_int64(row, 2), 0);
		site->is_unknown = sqlite3_column_type(row, 2) == SQLITE_NULL;
		site->next = hash__find(sites, first, second);
		for (int kind = 0; kind < AMOUNT_KINDS; kind++)
			site->amounts[kind] = max(sqlite3_column_int64(row, 3 + kind), 0);
		err = hash__put(sites, first, second, site);
	}
	sqlite3_finalize(row);
	return err;
}

static int load_sites(struct expander *expander)
{
	struct database *database = expander->database;
	sqlite3_stmt *row;
	int err = database__query(database, &row,
				  "SELECT symbol_id, callee_id, inline_id, 0, 0, 0, period, calls "
				  "FROM main.inline_calls WHERE calls > 0 OR period > 0");

	if (!err)
		err = add_sites(expander, &expander->sites, row);
	if (err || !database__has_table(database, "inline_call_paths"))
		return err;
	err = database__query(database, &row,
			      "SELECT call_path_id, 0, inline_id, total_branches, total_insns, "
			      "total_time, total_period, calls FROM inline_call_paths");
	return err ?: add_sites(expander, &expander->path_sites, row);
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

static void note_shared_callee(struct inline_estimate *estimate, const struct cost_node *node)
{
	int64_t cost = node->total[COST_INSNS] ?: node->total[COST_PERIOD];

	estimate->is_needed = true;
	if (cost > estimate->cost)
		*estimate = (struct inline_estimate){ true, node->parent->symbol, node->symbol,
						      cost };
}

/* Fills by_site with the node's total by the copy that calls it. */
static int split_by_site(struct expander *expander, const struct cost_node *node)
{
	static const struct site own_code;
	/* The top of a scope has lost its caller. */
	const struct site *of_path = node->parent->parent ?
					     hash__find(&expander->path_sites, node->id, 0) :
					     NULL;
	const struct site *sites =
		of_path									 ?:
			hash__find(&expander->sites, node->parent->symbol, node->symbol) ?:
											   &own_code;
	bool is_exact = true;

	expander->by_site.count = 0;
	for (const struct site *site = sites; site; site = site->next) {
		struct image image = { .copy = site->copy };

		is_exact &= !site->is_unknown;
		memcpy(image.left, site->amounts, sizeof(image.left));
		if (vector__push(&expander->by_site, image))
			return -ENOMEM;
	}
	for (int kind = 0; kind < AMOUNT_KINDS; kind++)
		is_exact &= images__fit(expander->by_site.items, expander->by_site.count, node,
					kind);
	if (sites->next && costs__any(node->total) && !(is_exact && of_path))
		note_shared_callee(expander->estimate, node);
	return 0;
}

/* Adds a candidate for each site, under one image of the caller. @parts divide the node's total. */
static int add_candidates(struct expander *expander, struct image *caller, struct divider *parts)
{
	struct divider dividers[AMOUNT_KINDS];

	for (int kind = 0; kind < AMOUNT_KINDS; kind++)
		dividers[kind] = images__divide(
			expander->by_site.items, expander->by_site.count, kind,
			kind == CALLS ? divider__next_part(&parts[kind], caller->left[kind]) :
					divider__take_part(&parts[kind], caller, kind));
	vector__for_each(site, &expander->by_site) {
		struct image image = { caller->node, .copy = site->copy };

		for (int kind = 0; kind < AMOUNT_KINDS; kind++)
			image.left[kind] = divider__take_part(&dividers[kind], site, kind);
		if ((costs__any(image.left) || image.left[CALLS]) &&
		    vector__push(&expander->candidates, image))
			return -ENOMEM;
	}
	return 0;
}

static int make_images(struct expander *expander, const struct cost_node *node)
{
	struct images *callers = &expander->images[node->parent->index],
		      *images = &expander->images[node->index];
	struct divider parts[AMOUNT_KINDS];
	int err = split_by_site(expander, node);
	size_t limit = max(max(callers->count, expander->by_site.count), MAX_IMAGES);

	expander->estimate->is_needed |= callers->count > 1;
	expander->candidates.count = 0;
	for (int kind = 0; kind < AMOUNT_KINDS; kind++)
		parts[kind] = images__divide(callers->items, callers->count, kind,
					     cost_node__amount(node, kind));
	for (size_t i = 0; !err && i < callers->count; i++)
		err = add_candidates(expander, &callers->items[i], parts);
	if (!err && !expander->candidates.count)
		err = vector__push(&expander->candidates,
				   (struct image){ callers->items[0].node,
						   .copy = expander->by_site.items[0].copy });
	if (err)
		return err;
	if (expander->candidates.count > limit) {
		images__merge(expander->candidates.items, expander->candidates.count, limit);
		expander->candidates.count = limit;
		note_shared_callee(expander->estimate, node);
	}
	images->count = expander->candidates.count;
	images->items = arena__alloc(&expander->memory, images->count * sizeof(*images->items));
	if (!images->items)
		return -ENOMEM;
	memcpy(images->items, expander->candidates.items, images->count * sizeof(*images->items));
	for (size_t i = 0; i < images->count; i++) {
		struct image *image = &images->items[i];
		struct cost_node *caller = enter_copy(expander, image->node, image->copy);

		image->node = caller ? cost_tree__child(expander->expanded, caller, node->symbol) :
				       NULL;
		if (!image->node)
			return -ENOMEM;
		cost__add(&image->node->calls, image->left[CALLS]);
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

static int add_costs(struct expander *expander, const struct cost_node *node)
{
	/* Instructions come after the costs that are shared by their weights, which they use up. */
	static const enum cost_kind order[] = { COST_BRANCHES, COST_TIME, COST_INSNS, COST_PERIOD };
	const struct images *images = &expander->images[node->index];
	struct host *host = node->parent ? hash__find(&expander->hosts, node->symbol, 0) : NULL;
	int err = 0;

	for (int j = 0; j < COST_KINDS; j++) {
		enum cost_kind kind = order[j];
		enum weight_kind by = kind == COST_PERIOD ? BY_PERIOD : BY_INSNS;
		bool is_counted = kind == COST_INSNS || kind == COST_PERIOD;
		struct divider divider = images__divide(images->items, images->count, kind,
							node->self[kind]);

		for (size_t i = 0; !err && i < images->count; i++) {
			struct cost_node *image = images->items[i].node;
			int64_t cost = divider__take_part(&divider, &images->items[i], kind);

			cost__add(&image->self[kind], cost);
			if (!host || !cost)
				continue;
			expander->estimate->is_needed |= host->paths > 1 || images->count > 1 ||
							 host->in_tree[by] != host->weight[by];
			err = share_with_copies(expander, host, image, kind, cost,
						is_counted &&
							host->in_tree[by] == host->weight[by]);
		}
	}
	return err;
}

static int expand(struct expander *expander, const struct cost_tree *tree)
{
	struct image *root = arena__alloc(&expander->memory, sizeof(*root));
	int err = 0;

	if (!root)
		return -ENOMEM;
	*root = (struct image){ .node = cost_tree__root(expander->expanded) };
	memcpy(root->left, cost_tree__root(tree)->total, sizeof(cost_tree__root(tree)->total));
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
	hash__free(&expander.path_sites);
	vector__free(&expander.by_site);
	vector__free(&expander.candidates);
	arena__free(&expander.memory);
	return err;
}
