/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds calls by when they ran, in either kind of database. A compact one has its outline stored
 * (see base/outline.h). A plain one is read once, for its outline and the times of its other calls.
 */
#pragma once

#include "compact/read/call_search.h"
#include "report/ask/database.h"

/* In SQL, the members of a struct call_row after the first. */
#define AFTER_ID_OF_CALL                                                                    \
	"thread_id, comm_id, call_path_id, call_time, return_time, branch_count, call_id, " \
	"return_id, parent_call_path_id, flags, parent_id, insn_count, cyc_count"

/* Some calls of a plain database that have neighbouring ids. */
struct call_block {
	struct stretch ids;
	struct call_census census; /* of those that are not in the outline */
};

struct call_index {
	struct database *database;
	int64_t last[CLOCK_COUNT]; /* the end of the last call */
	int64_t most_searched; /* as many calls as a search can look at in a blink */
	struct store *store; /* NULL for a plain database, which has the rest */
	VECTOR(struct call_row) outline;
	VECTOR(struct call_block) blocks;
	int64_t last_sample; /* where a call ends that perf's own export gave no end */
};

int database__is_compact(struct database *database, bool *is_compact);

/* Close it even after a failure, and before the database. */
int call_index__open(struct call_index *index, struct database *database);
void call_index__close(struct call_index *index);
int call_index__census(struct call_index *index, enum call_clock clock, struct stretch stretch,
		       struct call_census *census);
int call_index__search(struct call_index *index, struct call_search *search);
int call_index__get(struct call_index *index, int64_t id, struct call_row *call);
