/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/ask/database.h"
#include "report/scope/cost_tree.h"

/*
 * Fills the empty @expanded with @tree, and a frame for each inlined function. Those get rows in
 * a TEMP table of symbols, and in "definitions". @tree must have its totals. *@is_estimate is set
 * if any cost was placed by its function's average.
 */
int inline_frames__add(struct cost_tree *expanded, const struct cost_tree *tree,
		       struct database *database, bool *is_estimate);
