// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/totals.h"

#include <errno.h>

#include "base/tree_walk.h"

struct accumulator {
	struct totals *totals;
	const struct call_tree *tree;
	struct hash functions, edges; /* struct total, by caller and function */
};

static struct total *find_total(struct accumulator *sums, const struct call_path *path, bool edge)
{
	struct symbol *caller = edge ? path->parent->symbol : NULL;
	struct hash *known = edge ? &sums->edges : &sums->functions;
	struct total *total = hash__find(known, (uintptr_t)caller, (uintptr_t)path->symbol);
	struct totals *totals = sums->totals;

	if (total)
		return total;
	total = arena__alloc(&totals->memory, sizeof(*total));
	if (!total || hash__put(known, (uintptr_t)caller, (uintptr_t)path->symbol, total) ||
	    vector__push(edge ? &totals->edges : &totals->functions, total))
		return NULL;
	*total = (struct total){ .caller = caller, .function = path->symbol };
	return total;
}

/* In recursion, only the outermost occurrence adds its callees' cost, so that it counts once. */
static int visit(void *context, size_t index, bool entering)
{
	struct accumulator *sums = context;
	const struct call_path *path = sums->tree->paths.items[index];
	bool has_caller = path->parent->parent;

	for (int edge = 0; edge <= has_caller; edge++) {
		struct total *total = find_total(sums, path, edge);

		if (!total)
			return -ENOMEM;
		if (!entering) {
			total->active--;
			continue;
		}
		total->calls += path->calls;
		cost__add_to(&total->self, &path->self);
		if (!total->active++)
			cost__add_to(&total->total, &sums->totals->paths[index]);
	}
	return 0;
}

static size_t parent_of(void *context, size_t index)
{
	const struct accumulator *sums = context;

	return sums->tree->paths.items[index]->parent->id - 1;
}

int totals__compute(struct totals *totals, const struct call_tree *tree)
{
	struct accumulator sums = { .totals = totals, .tree = tree };
	int err;

	*totals = (struct totals){ .paths = calloc(tree->paths.count, sizeof(*totals->paths)) };
	if (!totals->paths)
		return -ENOMEM;
	for (size_t index = tree->paths.count; index--;) {
		const struct call_path *path = tree->paths.items[index];

		cost__add_to(&totals->paths[index], &path->self);
		if (path->parent)
			cost__add_to(&totals->paths[parent_of(&sums, index)],
				     &totals->paths[index]);
	}
	err = tree_walk__run(&(struct tree_walk){ tree->paths.count, parent_of, visit, &sums });
	hash__free(&sums.functions);
	hash__free(&sums.edges);
	return err;
}

void totals__free(struct totals *totals)
{
	free(totals->paths);
	vector__free(&totals->functions);
	vector__free(&totals->edges);
	arena__free(&totals->memory);
}
