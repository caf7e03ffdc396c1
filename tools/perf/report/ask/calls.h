/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions on the single calls of a function. @functions is SQL to follow IN, as a subject's ids. */
#pragma once

#include "report/ask/question.h"

#define MAX_BUCKETS 12
#define MAX_RANKED_CALLS 256

struct bucket {
	int64_t least, most; /* the costs that it takes, both included */
	int64_t calls;
};

struct ranked_call {
	int64_t id, cost;
};

/* How the costs of the calls are spread. Percentiles are by nearest rank, so each is a call's. */
struct distribution {
	int64_t calls; /* the rest is valid only if this is above 0 */
	int64_t least, median, p99, most;
	struct bucket buckets[MAX_BUCKETS]; /* ascending, from @least to @most with no gaps */
	size_t bucket_count;
	struct ranked_call ranked[MAX_RANKED_CALLS]; /* the costliest, in order */
	size_t ranked_count;
};

/* As question__choose_metric(), among those that calls have. Fails if there are no calls. */
int calls__choose_metric(struct question *question);
/* Fails for a function that was only ever inlined. */
int calls__check_not_inlined(struct database *database, const char *name);
int calls__warn_if_filtered(struct database *database);
/*
 * Among those whose cost @range takes, unless that is NULL. @spread may be NULL too; with it, the
 * calls seldom need to be read again.
 */
int calls__costliest(struct question *question, const char *functions,
		     const struct distribution *spread, const struct bucket *range, int64_t limit,
		     sqlite3_stmt **rows);
int calls__distribution(struct question *question, const char *functions,
			struct distribution *spread);
/* The id of the first call that has the median cost, among those of the same function as @call. */
int calls__median_like(struct question *question, int64_t call, int64_t *median);
