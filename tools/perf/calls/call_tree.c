// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/call_tree.h"

#include <errno.h>

static struct call_path *add_path(struct call_tree *tree, struct call_path *parent,
				  struct symbol *symbol, uint64_t ip)
{
	struct call_path *path = arena__alloc(&tree->memory, sizeof(*path));

	if (!path || vector__push(&tree->paths, path))
		return NULL;
	*path = (struct call_path){ .parent = parent,
				    .symbol = symbol,
				    .ip = ip,
				    .id = tree->paths.count,
				    .first_site.offset = NO_SITE_YET };
	return path;
}

int call_tree__init(struct call_tree *tree)
{
	*tree = (struct call_tree){ 0 };
	return add_path(tree, NULL, NULL, 0) ? 0 : -ENOMEM;
}

void call_tree__free(struct call_tree *tree)
{
	vector__free(&tree->paths);
	hash__free(&tree->children);
	hash__free(&tree->sites);
	vector__free(&tree->event_costs);
	hash__free(&tree->event_costs_by_key);
	arena__free(&tree->memory);
}

int call_tree__add_sample(struct call_tree *tree, struct call_path *path, const struct event *event,
			  size_t index, uint64_t period)
{
	struct event_cost *cost = hash__find_or_add(&tree->event_costs_by_key, index, path->id,
						    &tree->memory, sizeof(*cost));

	if (!cost || (!cost->path && vector__push(&tree->event_costs, cost)))
		return -ENOMEM;
	*cost = (struct event_cost){ event, path, cost->samples + 1, cost->period + period };

	tree->has_other_events |= tree->period_event && index != tree->period_event_index;
	if (!tree->period_event || index < tree->period_event_index) {
		vector__for_each(earlier, &tree->event_costs)
			(*earlier)->path->self.period = 0;
		tree->period_event = event;
		tree->period_event_index = index;
	}
	if (index == tree->period_event_index)
		path->self.period += period;
	return 0;
}

struct call_path *call_tree__child(struct call_tree *tree, struct call_path *parent,
				   struct symbol *symbol, uint64_t ip)
{
	struct symbol *function = symbol ? symbol->function : NULL;
	bool known = function && function->kind != SYMBOL_UNKNOWN;
	/* Unknown code is keyed by address and dso. The dso's hash goes above the parent's id. */
	uint64_t first = parent->id | (known ? 0 : (hash__mix((uintptr_t)function, 0) | 1) << 32);
	uint64_t second = known ? (uintptr_t)function : ip;
	struct call_path **recent = call_tree__recent(tree, parent, function), *path = *recent;

	if (path && path->parent == parent && path->symbol == function)
		return path;
	path = hash__find(&tree->children, first, second);
	if (!path) {
		path = add_path(tree, parent, function, known ? 0 : ip);
		if (!path || hash__put(&tree->children, first, second, path))
			return NULL;
	}
	if (known)
		*recent = path;
	return path;
}
