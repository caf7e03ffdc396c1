/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A path's cost, callees included, by the place in its caller from which it was entered. That
 * tells which inlined function a callee's cost belongs to.
 *
 * Most paths have one such site. So the first is not counted: it has what the others leave of
 * the path's total. A path is on a stack at most once, so recursion needs no care here.
 */
#pragma once

#include "calls/call_tree.h"

struct call_site {
	struct location at; /* within the call or the jump; no symbol if that was not seen */
	struct call_site *next; /* of the same path */
	uint64_t calls;
	struct cost cost;
};

/* Finds or adds a counted site. If memory runs out, it gives NULL and sets lacks_sites. */
struct call_site *call_sites__find(struct call_tree *tree, struct call_path *path,
				   struct location at);

/* Where to add the cost of a traced call of @path from @at; NULL if it need not be added. */
static inline struct call_site *call_sites__of_call(struct call_tree *tree, struct call_path *path,
						    struct location at)
{
	if (likely(path->first_site.offset == at.offset && path->first_site.symbol == at.symbol))
		return NULL;
	if (path->first_site.offset != NO_SITE_YET)
		return call_sites__find(tree, path, at);
	path->first_site = at;
	return NULL;
}

/* For when another event becomes the tree's period_event. */
void call_sites__forget_periods(struct call_tree *tree);

/* The first site of a path whose whole cost is @total. It has no symbol if there is none. */
struct call_site call_sites__first(const struct call_path *path, const struct cost *total);
