// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A glob is for the names of functions. One that matches no name is tried on dsos and source
 * files, so that both 'std::*' and 'libc*' do what they say. NAME@PLACE asks for both.
 */
#include "report/scope/hidden_frames.h"

#include <fnmatch.h>
#include <string.h>

#include "base/symbol_name.h"

#define FUNCTIONS                                                            \
	"SELECT y.id, y.name, d.short_name, f.file FROM temp.definitions f " \
	"JOIN symbols y ON y.id = f.id LEFT JOIN dsos d ON d.id = y.dso_id"
#define AND_FOLDED_NAMES                                                            \
	" UNION ALL SELECT y.id, n.name, d.short_name, f.file FROM folded_names n " \
	"JOIN temp.definitions f ON f.id = n.symbol_id "                            \
	"JOIN symbols y ON y.id = f.id LEFT JOIN dsos d ON d.id = y.dso_id"
enum { ID, NAME, DSO, FILE_NAME };

enum attempt { BY_NAME, BY_NAME_AND_PLACE, BY_PLACE, ATTEMPTS };

static bool is_in_place(sqlite3_stmt *function, const char *glob)
{
	const char *file = statement__text(function, FILE_NAME),
		   *dso = statement__text(function, DSO);
	size_t size = strlen(glob);

	if (!fnmatch(glob, dso, 0) || !strcmp(glob, dso) ||
	    (!strncmp(glob, dso, size) && !strncmp(dso + size, ".so", 3)))
		return true;
	return *file && (!fnmatch(glob, file, 0) || !fnmatch(glob, basename(file), 0));
}

static bool matches(sqlite3_stmt *function, const char *glob, enum attempt attempt)
{
	const char *name = statement__text(function, NAME), *at = strrchr(glob, '@');
	char *name_glob;
	bool found;

	if (attempt == BY_NAME)
		return symbol_name__matches(name, glob);
	if (attempt == BY_PLACE)
		return is_in_place(function, glob);
	if (!at || !is_in_place(function, at + 1))
		return false;
	name_glob = strndup(glob, at - glob);
	found = name_glob && symbol_name__matches(name, name_glob);
	free(name_glob);
	return found;
}

/* Adds the ids of the functions that @glob matches to the set @matched. */
static int find_matches(struct database *database, const char *glob, struct hash *matched)
{
	sqlite3_stmt *function;
	bool found = false;
	int err = database__query(database, &function, FUNCTIONS "%s",
				  database__has_table(database, "folded_names") ? AND_FOLDED_NAMES :
										  "");

	for (enum attempt attempt = 0; !err && !found && attempt < ATTEMPTS; attempt++) {
		sqlite3_reset(function);
		while (database__next_row(database, function, &err)) {
			if (!matches(function, glob, attempt))
				continue;
			found = true;
			err = hash__put(matched, sqlite3_column_int64(function, ID), 0, matched);
		}
	}
	sqlite3_finalize(function);
	if (!err && !found)
		warning("%s: '%s' matches no function, dso or source file", database->path, glob);
	return err;
}

static int find_all_matches(struct database *database, const struct glob_list *globs,
			    struct hash *matched)
{
	int err = 0;

	for (size_t i = 0; !err && i < globs->count; i++)
		err = find_matches(database, globs->items[i], matched);
	return err;
}

/* @shown is NULL if all but the @hidden are. */
static int copy_kept(struct cost_tree *kept, const struct cost_tree *tree,
		     const struct hash *hidden, const struct hash *shown)
{
	/* For each node of @tree, the one of @kept that gets its cost. */
	struct cost_node **images = calloc(tree->nodes.count, sizeof(struct cost_node *));

	if (!images)
		return -ENOMEM;
	vector__for_each(each, &tree->nodes) {
		const struct cost_node *node = *each;
		struct cost_node *image = node->parent ? images[node->parent->index] :
							 cost_tree__root(kept);

		if (node->parent && !hash__find(hidden, node->symbol, 0) &&
		    (!shown || hash__find(shown, node->symbol, 0))) {
			image = cost_tree__child(kept, image, node->symbol);
			if (!image) {
				free(images);
				return -ENOMEM;
			}
			cost__add(&image->calls, node->calls);
		}
		costs__add(image->self, node->self);
		images[node->index] = image;
	}
	free(images);
	return 0;
}

int hidden_frames__remove(struct cost_tree *kept, const struct cost_tree *tree,
			  const struct scope *scope, struct database *database)
{
	struct hash hidden = {}, shown = {};
	int err = find_all_matches(database, &scope->hide, &hidden) ?:
			  find_all_matches(database, &scope->show, &shown);

	if (!err)
		err = copy_kept(kept, tree, &hidden, scope->show.count ? &shown : NULL);
	hash__free(&hidden);
	hash__free(&shown);
	return err;
}
