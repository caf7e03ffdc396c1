/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/ask/database.h"
#include "report/scope/cost_tree.h"

/* All zeros says that every cost is exact. */
struct inline_estimate {
	bool is_needed; /* some cost was placed by its function's averages */
	/* The costliest callee whose cost by calling copy is an estimate. These are ids of symbols. */
	int64_t caller, callee;
	int64_t cost; /* of that callee; 0 if there is none */
};

/*
 * Fills the empty @expanded with @tree, and a frame for each inlined function. Those get rows in
 * a TEMP table of symbols, and in "definitions". @tree must have its totals, and @estimate must
 * start as all zeros.
 */
int inline_frames__add(struct cost_tree *expanded, const struct cost_tree *tree,
		       struct database *database, struct inline_estimate *estimate);
