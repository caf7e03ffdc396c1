// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/scope/cost_tree.h"

#include <errno.h>

#include "base/interrupt.h"

struct cost_node *cost_tree__add(struct cost_tree *tree, struct cost_node *parent, int64_t id,
				 int64_t symbol)
{
	struct cost_node *node = arena__alloc(&tree->memory, sizeof(*node));

	if (!node)
		return NULL;
	*node = (struct cost_node){ parent, id, symbol, .index = tree->nodes.count };
	return vector__push(&tree->nodes, node) ? NULL : node;
}

int cost_tree__init(struct cost_tree *tree, int64_t last_id)
{
	*tree = (struct cost_tree){ .last_id = max(last_id, 1) };
	return cost_tree__add(tree, NULL, 1, 0) ? 0 : -ENOMEM;
}

void cost_tree__free(struct cost_tree *tree)
{
	vector__free(&tree->nodes);
	hash__free(&tree->children);
	arena__free(&tree->memory);
}

struct cost_node *cost_tree__child(struct cost_tree *tree, struct cost_node *parent, int64_t symbol)
{
	struct cost_node *node = hash__find(&tree->children, parent->index, symbol);

	if (node)
		return node;
	cost__add(&tree->last_id, 1);
	node = cost_tree__add(tree, parent, tree->last_id, symbol);
	if (!node || hash__put(&tree->children, parent->index, symbol, node))
		return NULL;
	return node;
}

void cost_tree__add_up(struct cost_tree *tree)
{
	vector__for_each(each, &tree->nodes)
		for (int kind = 0; kind < COST_KINDS; kind++)
			(*each)->total[kind] = (*each)->self[kind] = max((*each)->self[kind], 0);
	for (size_t i = tree->nodes.count - 1; i > 0; i--)
		costs__add(tree->nodes.items[i]->parent->total, tree->nodes.items[i]->total);
}

int cost_tree__invert(struct cost_tree *inverted, const struct cost_tree *tree, int64_t depth)
{
	vector__for_each(each, &tree->nodes) {
		const struct cost_node *leaf = *each, *frame = leaf;
		struct cost_node *node = cost_tree__root(inverted);

		if (!costs__any(leaf->self) && !leaf->calls)
			continue;
		if (interrupted())
			return -EINTR;
		for (int64_t i = 0; i < depth && frame->parent; i++, frame = frame->parent) {
			node = cost_tree__child(inverted, node, frame->symbol);
			if (!node)
				return -ENOMEM;
			/* So a frame counts the calls of the innermost function that came this way. */
			cost__add(&node->calls, leaf->calls);
		}
		costs__add(node->self, leaf->self);
	}
	return 0;
}
