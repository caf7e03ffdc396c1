// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A frame of the runtime gives its cost to the nearest function of the language above it.
 * All the code that a JIT made for one function becomes one symbol. V8 also moves a running
 * call from one tier's code to another's, and that is no new call.
 */
#include "report/scope/language_frames.h"

#include <string.h>

#include "report/scope/language_names.h"
#include "report/scope/totals.h"

/* What a symbol of the trace is to the language. */
struct role {
	int64_t function; /* the new symbol; 0 for code of the runtime */
	char tier;
	bool makes_call, redirects_call;
};

struct roles {
	struct hash by_symbol;
	struct arena memory;
	bool has_v8_calls, has_v8_builtins;
};

/* What becomes of a node of the old tree. */
struct image {
	struct cost_node *node;
	bool is_own; /* the old node began this call, and is not just part of it */
	char tier; /* of the code that runs the call; 0 once that has begun to make another */
};

/* Processes that run the same source share its functions. */
#define MAKE_FUNCTIONS                                                        \
	"CREATE TEMP TABLE language_functions (id, name, file, line, place, " \
	"UNIQUE (name, file, line, place))"
#define SYMBOLS                                                                                         \
	"SELECT y.id, y.name, y.dso_id, d.short_name GLOB '[[]JIT]*' OR d.short_name GLOB 'jitted-*', " \
	"calls "                                                                                        \
	"FROM main.functions JOIN main.symbols y USING (id) JOIN main.dsos d ON d.id = y.dso_id"
enum { ID, NAME, DSO_ID, IS_GENERATED, CALLS };

static int find_function(struct database *database, const struct language_name *name,
			 sqlite3_stmt *symbol, int64_t *id)
{
	int err = database__integer(database, id,
				    "SELECT id FROM temp.language_functions "
				    "WHERE name = %Q AND file IS %Q AND line = %d AND place = %d",
				    name->function, name->file, name->line, name->column);

	if (err || *id)
		return err;
	err = database__execute(
		database,
		"INSERT INTO temp.symbols (dso_id, sym_start, sym_end, binding, name) VALUES (%lld, 0, 0, 0, %Q)",
		sqlite3_column_int64(symbol, DSO_ID), name->function);
	if (!err)
		err = database__integer(database, id, "SELECT max(id) FROM temp.symbols");
	if (!err)
		err = database__execute(
			database,
			"INSERT INTO temp.language_functions VALUES (%lld, %Q, %Q, %d, %d)",
			(long long)*id, name->function, name->file, name->line, name->column);
	return err;
}

static int add_role(struct roles *roles, struct database *database, sqlite3_stmt *symbol)
{
	char *name = strdup(statement__text(symbol, NAME));
	struct role *role = hash__find_or_add(&roles->by_symbol, sqlite3_column_int64(symbol, ID),
					      0, &roles->memory, sizeof(*role));
	struct language_name parsed;
	int err = name && role ? 0 : -ENOMEM;

	if (!err) {
		role->makes_call = language_name__makes_call(name);
		role->redirects_call = language_name__redirects_call(name);
		roles->has_v8_builtins |= language_name__is_builtin(name);
	}
	if (!err && sqlite3_column_int(symbol, IS_GENERATED) &&
	    language_name__parse(&parsed, name)) {
		role->tier = parsed.tier;
		roles->has_v8_calls |= parsed.tier && sqlite3_column_int64(symbol, CALLS);
		err = find_function(database, &parsed, symbol, &role->function);
	}
	free(name);
	return err;
}

static int load_roles(struct roles *roles, struct database *database)
{
	sqlite3_stmt *symbol = NULL;
	int err = scope_totals__own_symbols(database) ?:
							database__execute(database, MAKE_FUNCTIONS);

	if (!err)
		err = database__query(database, &symbol, SYMBOLS);
	while (database__next_row(database, symbol, &err))
		err = add_role(roles, database, symbol);
	sqlite3_finalize(symbol);
	if (err)
		return err;
	/* So that --hide and --show see only the language's functions. */
	return database__execute(database, "DELETE FROM temp.definitions") ?:
									     database__execute(
										     database,
										     "INSERT INTO temp.definitions SELECT id, file, nullif(line, 0) "
																	   "FROM temp.language_functions");
}

static int place_node(struct cost_tree *kept, struct image *image, const struct cost_node *node,
		      const struct role *role)
{
	/* V8's interpreter entry jumps to itself if optimised code is not ready. That is no new call. */
	bool restarts = role->tier == V8_INTERPRETED && node->parent->symbol == node->symbol;
	bool is_same_call = image->tier && image->node->symbol == role->function &&
			    (image->tier != role->tier || restarts);

	if (role->redirects_call && image->is_own) {
		cost__add(&image->node->calls, -max(min(node->calls, image->node->calls), 0));
		image->node = image->node->parent;
	}
	image->is_own = role->function && !is_same_call;
	if (role->function || role->makes_call)
		image->tier = role->tier;
	if (!image->is_own)
		return 0;
	image->node = cost_tree__child(kept, image->node, role->function);
	if (!image->node)
		return -ENOMEM;
	cost__add(&image->node->calls, node->calls);
	return 0;
}

static int copy_functions(struct cost_tree *kept, const struct cost_tree *tree,
			  const struct roles *roles)
{
	struct image *images = calloc(tree->nodes.count, sizeof(*images));
	int err = images ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < tree->nodes.count; i++) {
		const struct cost_node *node = tree->nodes.items[i];
		const struct role *role = hash__find(&roles->by_symbol, node->symbol, 0);

		images[i] = node->parent ? images[node->parent->index] :
					   (struct image){ .node = cost_tree__root(kept) };
		if (node->parent)
			err = place_node(kept, &images[i], node, role ?: &(struct role){});
		if (!err && images[i].node)
			costs__add(images[i].node->self, node->self);
	}
	free(images);
	return err;
}

bool language_frames__exist(struct database *database)
{
	sqlite3_stmt *symbol = NULL;
	bool found = false;
	int err = database__has_table(database, "functions") ?
			  database__query(database, &symbol, SYMBOLS) :
			  0;

	while (!found && database__next_row(database, symbol, &err)) {
		char *name = strdup(statement__text(symbol, NAME));

		found = name && sqlite3_column_int(symbol, IS_GENERATED) &&
			language_name__parse(&(struct language_name){}, name);
		free(name);
	}
	sqlite3_finalize(symbol);
	return found;
}

int language_frames__keep(struct cost_tree *kept, const struct cost_tree *tree,
			  struct database *database)
{
	struct roles roles = {};
	int err = load_roles(&roles, database) ?: copy_functions(kept, tree, &roles);

	if (!err && roles.has_v8_calls && !roles.has_v8_builtins)
		notice("%s: this Node is stripped, so a function that calls itself in another tier of "
		       "the JIT seems to go on in one call; its calls may be too few",
		       database->path);
	hash__free(&roles.by_symbol);
	arena__free(&roles.memory);
	if (!err && kept->nodes.count == 1)
		return database__lacks(
			database, "no function of Python 3.12 or later, Node or Java is named; "
				  "record with --language");
	return err;
}
