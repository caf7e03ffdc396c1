// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/totals.h"

#include <errno.h>

/* Paths by index, which is 0 only for the root, so 0 can stand for none. */
struct links {
	size_t first_child, next_sibling;
};

struct summer {
	struct totals *totals;
	const struct call_tree *tree;
	struct hash functions, edges;
};

static void add_cost(struct cost *sum, const struct cost *cost)
{
	sum->branches += cost->branches;
	sum->insns += cost->insns;
	sum->time += cost->time;
	sum->period += cost->period;
}

static struct total *find_total(struct summer *summer, const struct call_path *path, bool edge)
{
	struct symbol *caller = edge ? path->parent->symbol : NULL;
	struct hash *known = edge ? &summer->edges : &summer->functions;
	struct total *total = hash__find(known, (uintptr_t)caller, (uintptr_t)path->symbol);
	struct totals *totals = summer->totals;

	if (total)
		return total;
	total = arena__alloc(&totals->memory, sizeof(*total));
	if (!total || hash__put(known, (uintptr_t)caller, (uintptr_t)path->symbol, total) ||
	    vector__push(edge ? &totals->edges : &totals->functions, total))
		return NULL;
	*total = (struct total){ .caller = caller, .function = path->symbol };
	return total;
}

/* Only the outermost of nested visits adds to a total. */
static int visit(struct summer *summer, size_t index, bool entering)
{
	const struct call_path *path = summer->tree->paths.items[index];
	bool has_caller = path->parent->parent;

	for (int edge = 0; edge <= has_caller; edge++) {
		struct total *total = find_total(summer, path, edge);

		if (!total)
			return -ENOMEM;
		if (!entering) {
			total->active--;
			continue;
		}
		total->calls += path->calls;
		add_cost(&total->self, &path->self);
		if (!total->active++)
			add_cost(&total->total, &summer->totals->paths[index]);
	}
	return 0;
}

static int visit_depth_first(struct summer *summer, const struct links *links)
{
	size_t index = links[0].first_child;
	bool entering = true;

	while (index) {
		int result = visit(summer, index, entering);

		if (result)
			return result;
		if (entering && links[index].first_child) {
			index = links[index].first_child;
		} else if (entering) {
			entering = false;
		} else if (links[index].next_sibling) {
			index = links[index].next_sibling;
			entering = true;
		} else {
			index = summer->tree->paths.items[index]->parent->id - 1;
		}
	}
	return 0;
}

int totals__compute(struct totals *totals, const struct call_tree *tree)
{
	struct summer summer = { .totals = totals, .tree = tree };
	struct links *links = calloc(tree->paths.count, sizeof(*links));
	int result = -ENOMEM;

	*totals = (struct totals){ .paths = calloc(tree->paths.count, sizeof(*totals->paths)) };
	if (links && totals->paths) {
		for (size_t index = tree->paths.count; index--;) {
			const struct call_path *path = tree->paths.items[index];
			size_t parent = path->parent ? path->parent->id - 1 : 0;

			add_cost(&totals->paths[index], &path->self);
			if (!path->parent)
				continue;
			add_cost(&totals->paths[parent], &totals->paths[index]);
			links[index].next_sibling = links[parent].first_child;
			links[parent].first_child = index;
		}
		result = visit_depth_first(&summer, links);
	}
	free(links);
	hash__free(&summer.functions);
	hash__free(&summer.edges);
	return result;
}

void totals__free(struct totals *totals)
{
	free(totals->paths);
	vector__free(&totals->functions);
	vector__free(&totals->edges);
	arena__free(&totals->memory);
}
