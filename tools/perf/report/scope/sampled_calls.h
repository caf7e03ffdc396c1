/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Adding up a hundred million calls takes too long to wait for. So a large part of a compact
 * database can be estimated from its outline (base/outline.h). A call is in that with a chance that
 * is in proportion to its length, up to 1, and stands for as many calls as the inverse of that.
 */
#pragma once

#include "report/scope/cost_tree.h"
#include "report/scope/rows.h"

#define SAMPLED_CALLS "temp.sampled_calls"

/*
 * If the scope allows an estimate and is large enough for one, makes that table and marks the
 * database as an estimate. The table has the columns of calls, and a weight.
 */
int sampled_calls__make(const struct scope_rows *rows);
/*
 * For the path of a call that is only partly in the scope. Any error in the size of that part has
 * become its self cost, which can be no more than in the whole trace.
 */
int sampled_calls__limit_self(struct database *database, struct cost_node *node);
