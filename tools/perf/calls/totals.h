/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cost of each path, function and call edge, with what they call. Recursion counts once. */
#pragma once

#include "calls/call_tree.h"

/* A function, or the edge to it from @caller. */
struct total {
	struct symbol *caller, *function;
	uint64_t calls;
	struct cost self, total;
	size_t active; /* private: times that it is on the stack */
};

struct totals {
	struct cost *paths; /* by id, less one */
	VECTOR(struct total *) functions, edges; /* in depth-first order of the tree */
	struct arena memory;
};

int totals__compute(struct totals *totals, const struct call_tree *tree);
void totals__free(struct totals *totals);
