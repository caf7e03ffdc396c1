/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cost of each path, function and call edge, callees included. Recursion counts once. */
#pragma once

#include "calls/call_tree.h"

/* The cost of a function, or of the edge to it from @caller. */
struct total {
	struct symbol *caller; /* NULL in the total of a function */
	struct symbol *function;
	uint64_t calls;
	struct cost self, total;
	size_t active; /* private: how often it occurs on the path that is being visited */
};

struct totals {
	struct cost *paths; /* that of the path with id N is at index N - 1 */
	VECTOR(struct total *) functions, edges; /* in depth-first order of the tree */
	uint64_t
		least_kept_weight; /* lighter paths are not exported; 0 unless the export sets it */
	struct arena memory;
};

int totals__compute(struct totals *totals, const struct call_tree *tree);
void totals__free(struct totals *totals);
