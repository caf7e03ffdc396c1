/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/ask/database.h"
#include "report/scope/cost_tree.h"
#include "report/scope/options.h"

/*
 * Fills the empty @kept with @tree, less the frames that the scope hides. Their cost goes to the
 * nearest caller that is kept, or to the root.
 */
int hidden_frames__remove(struct cost_tree *kept, const struct cost_tree *tree,
			  const struct scope *scope, struct database *database);
