/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a scope is made of; scope.h explains. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

struct id_list {
	int64_t *items;
	size_t count, capacity;
};

struct glob_list {
	const char **items;
	size_t count, capacity;
};

enum time_part { TIME_WHOLE, TIME_RUNNING, TIME_BLOCKED };

/* All zeros is the whole trace, with every frame. What is set combines. */
struct scope {
	uint64_t call; /* an id of calls: that call, and what it called */
	uint64_t from_time, to_time; /* 0 for no bound */
	uint64_t from_sample, to_sample; /* ids, in place of the times; both or neither */
	struct id_list tids, pids;
	const char *comm; /* a name, or several with commas between them */
	const char *event; /* a sampled event, with or without its modifiers */
	/* Above 0: where the part has more calls than this, its totals may be estimated. */
	int64_t estimate_above;
	unsigned int time_part; /* what counts as time: blocked is in a system call */

	bool inlines; /* inlined functions get frames */
	bool language; /* only the functions of Python, JavaScript or Java; not with @inlines */
	struct glob_list hide, show;
	int64_t inverted_depth; /* above 0: the tree goes from callees to callers, and this deep */
};

static inline bool scope__has_time(const struct scope *scope)
{
	return scope->from_time || scope->to_time;
}

/* Whether its costs must be added up from rows. Those of an event have totals of their own. */
static inline bool scope__picks_rows(const struct scope *scope)
{
	return scope->call || scope__has_time(scope) || scope->to_sample || scope->tids.count ||
	       scope->pids.count || scope->comm;
}

static inline bool scope__changes_frames(const struct scope *scope)
{
	return scope->inlines || scope->language || scope->hide.count || scope->show.count ||
	       scope->inverted_depth;
}

static inline bool scope__is_whole(const struct scope *scope)
{
	return !scope__picks_rows(scope) && !scope->event && !scope->time_part &&
	       !scope__changes_frames(scope);
}

static inline void scope__free(struct scope *scope)
{
	vector__free(&scope->tids);
	vector__free(&scope->pids);
	vector__free(&scope->hide);
	vector__free(&scope->show);
}
