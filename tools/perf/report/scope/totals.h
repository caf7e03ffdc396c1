/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a cost tree as TEMP tables with the names and columns of the file's totals. */
#pragma once

#include "report/ask/database.h"
#include "report/scope/cost_tree.h"

/* Creates the four tables, empty; and "definitions", which has the file and line of each function. */
int scope_totals__create(struct database *database);
/* Hides the file's symbols with a copy, to which functions can be added. */
int scope_totals__own_symbols(struct database *database);
/* The paths alone, so that rows of calls and samples can still be joined to theirs. */
int scope_totals__add_paths(struct database *database, const struct cost_tree *tree);
/* These two need the tree's totals. */
int scope_totals__add_path_totals(struct database *database, const struct cost_tree *tree);
int scope_totals__add_functions(struct database *database, const struct cost_tree *tree);
