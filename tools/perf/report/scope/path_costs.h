/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/scope/cost_tree.h"
#include "report/scope/rows.h"

/*
 * Fills an empty tree with the calls and self costs of each call path in the scope. The paths keep
 * their ids. The scope's call, if it has one, hangs from the root.
 */
int path_costs__load(struct cost_tree *tree, struct scope_rows *rows);
