/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which rows a scope holds, as SQL. */
#pragma once

#include "report/ask/database.h"
#include "report/scope/options.h"

/* Consecutive ids. */
struct id_range {
	int64_t first, last;
};

/* One call and what it called. */
struct subtree {
	VECTOR(struct id_range) calls; /* ascending; other threads' calls lie between the ranges */
	struct id_list threads; /* one, unless it is a coroutine that moved */
	int64_t call_sample, return_sample; /* of the call itself; the second may be 0 */
};

/* Each condition is "" or starts with " AND". None is NULL after scope_rows__init(). */
struct scope_rows {
	const struct scope *scope;
	struct database *database;
	char *who; /* on thread_id and comm_id, for samples and calls */
	char *whose_markers; /* on thread_id alone */
	char *sample_time, *call_time; /* a call is in the time if it overlaps it */
	char *marker_time; /* for any table that has a time and a sample_id */
	/* Of a scope that has a range, by both clocks; 0 for no bound. The samples may be unknown. */
	uint64_t from_time, to_time, from_sample, to_sample;
	char *events; /* the ids of the sampled event, with commas; "" if there is none */
	bool is_first_event; /* it is the one that the file's totals hold */
	bool wants_only_time; /* the other costs may be estimates */
	struct subtree subtree; /* path_costs__load() fills it, if the scope has a call */
};

/* Fails if the scope names something that is not in the trace. Free @rows in any case. */
int scope_rows__init(struct scope_rows *rows, const struct scope *scope, struct database *database);
/* Finds the samples at the ends of the scope's time. That is quick only in a compact database. */
int scope_rows__find_samples(struct scope_rows *rows);
/* Hides the file's tables of rows. For a call, temp.call_paths must exist. */
int scope_rows__hide_others(const struct scope_rows *rows);
/* The condition on samples for the scope's call: "" if it has none. The caller frees it. */
char *scope_rows__samples_of_call(const struct scope_rows *rows);
/* The same on a table whose @column holds the id of a sample. */
char *scope_rows__during_call(const struct scope_rows *rows, const char *column);
/* Says why the scope holds nothing. Returns -ENODATA. */
int scope_rows__fail_as_empty(const struct scope_rows *rows);
void scope_rows__free(struct scope_rows *rows);
