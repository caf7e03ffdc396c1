/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A scope is a part of a trace (one call, a time, some threads, one event), and a choice of the
 * frames to show. Applying it makes the database look as if the trace had held only that: it
 * creates TEMP tables and views, which in SQLite hide those of the same names in the file. So the
 * questions of report/ask/, and a user's own SQL, need know nothing of scopes.
 *
 *   rows.c           hides samples, calls, markers and transactions behind views
 *   path_costs.c     adds up the cost of each call path from those rows, in a cost tree
 *   blocked_time.c   the same for system calls, and gives their time by call path
 *   sampled_calls.c  gives it a sample of the calls instead, where an estimate will do
 *   code_costs.c     adds up the cost of each line and loop from those rows
 *   inline_frames.c  copies the tree, with frames for inlined functions
 *   hidden_frames.c  copies the tree, without the frames that are hidden
 *   totals.c         writes it as call_paths, call_path_totals, functions and call_edges
 *
 * The file itself is never written.
 */
#pragma once

#include "report/scope/options.h"
#include "report/ask/database.h"

/* What the caller will read, besides rows. Making it takes time, so ask only for that. */
enum scope_need {
	SCOPE_ROWS = 0,
	SCOPE_TOTALS = 1 << 0,
	SCOPE_LINES = 1 << 1, /* lines, blocks and inlines */
	SCOPE_LOOPS = 1 << 2,
	SCOPE_ONLY_TIME = 1 << 7, /* of the totals, so the other costs may be estimates */
};

/* At most once for a connection. Fails if the scope holds nothing. @needs is a set of scope_need. */
int scope__apply(const struct scope *scope, struct database *database, unsigned int needs);
