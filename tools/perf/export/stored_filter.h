/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An export's filter, as conditions on the rows of a compact database. It keeps the
 * rows that filter.c would have kept, but for the ancestors of calls.
 */
#pragma once

#include <sqlite3.h>

#include "base/hash.h"
#include "compact/read/scan.h"
#include "export/sink.h"

struct stored_filter {
	const struct export_filter *options;
	VECTOR(int64_t) threads; /* the ids of the chosen ones */
	struct hash symbols; /* the ids of the functions that --under names */
	struct hash paths; /* the ids of the call paths in and below those */
};

/* Returns an SQLite result code. Free the filter even if this fails. */
int stored_filter__init(struct stored_filter *filter, sqlite3 *db,
			const struct export_filter *options);
void stored_filter__free(struct stored_filter *filter);

/* Sets the scan's conditions. The first is a range of ids, which the caller may narrow. */
int stored_filter__apply(const struct stored_filter *filter, struct scan *scan);
/* Whether to keep the scan's row: not all of a filter can be a condition. */
bool stored_filter__keeps(const struct stored_filter *filter, const struct scan *scan);
/* Warns if the filter names nothing that ran. @kept_any says whether any row was kept. */
void stored_filter__warn_if_unmatched(const struct stored_filter *filter, bool kept_any);
