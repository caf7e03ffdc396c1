// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/totals.h"

#include <errno.h>

/* Indexes of paths. 0 means none: the root, at index 0, is nobody's child or sibling. */
struct links {
	size_t first_child, next_sibling;
};

struct accumulator {
	struct totals *totals;
	const struct call_tree *tree;
	struct hash functions, edges; /* struct total, by caller and function */
};

static void add_cost(struct cost *sum, const struct cost *cost)
{
	sum->branches += cost->branches;
	sum->insns += cost->insns;
	sum->time += cost->time;
	sum->period += cost->period;
}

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
static int visit(struct accumulator *sums, size_t index, bool entering)
{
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
		add_cost(&total->self, &path->self);
		if (!total->active++)
			add_cost(&total->total, &sums->totals->paths[index]);
	}
	return 0;
}

static int visit_depth_first(struct accumulator *sums, const struct links *links)
{
	size_t index = links[0].first_child;
	bool entering = true;

	while (index) {
		int err = visit(sums, index, entering);

		if (err)
			return err;
		if (entering && links[index].first_child) {
			index = links[index].first_child;
		} else if (entering) {
			entering = false;
		} else if (links[index].next_sibling) {
			index = links[index].next_sibling;
			entering = true;
		} else {
			index = sums->tree->paths.items[index]->parent->id - 1;
		}
	}
	return 0;
}

int totals__compute(struct totals *totals, const struct call_tree *tree)
{
	struct accumulator sums = { .totals = totals, .tree = tree };
	struct links *links = calloc(tree->paths.count, sizeof(*links));
	int err = -ENOMEM;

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
		err = visit_depth_first(&sums, links);
	}
	free(links);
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
