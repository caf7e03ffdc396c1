// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/tree_walk.h"

#include <errno.h>
#include <stdlib.h>

/* 0 means none: the root is nobody's child or sibling. */
struct links {
	size_t first_child, next_sibling;
};

int tree_walk__run(const struct tree_walk *walk)
{
	struct links *links = calloc(walk->count, sizeof(*links));
	bool entering = true;
	int err = 0;

	if (!links)
		return -ENOMEM;
	for (size_t node = walk->count - 1; node; node--) {
		size_t parent = walk->parent_of(walk->context, node);

		links[node].next_sibling = links[parent].first_child;
		links[parent].first_child = node;
	}
	for (size_t node = links[0].first_child; node && !err;) {
		err = walk->visit(walk->context, node, entering);
		if (entering && links[node].first_child) {
			node = links[node].first_child;
		} else if (entering) {
			entering = false;
		} else if (links[node].next_sibling) {
			node = links[node].next_sibling;
			entering = true;
		} else {
			node = walk->parent_of(walk->context, node);
		}
	}
	free(links);
	return err;
}
