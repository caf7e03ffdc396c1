/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shows a Python, JavaScript or Java program as its own functions, and not as its runtime's. */
#pragma once

#include "report/ask/database.h"
#include "report/scope/cost_tree.h"

/* Whether the trace names any function of those languages. */
bool language_frames__exist(struct database *database);
/* Fills the empty @kept from @tree. Its functions are new rows of temp.symbols. */
int language_frames__keep(struct cost_tree *kept, const struct cost_tree *tree,
			  struct database *database);
