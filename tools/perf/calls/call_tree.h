/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A "call path" is a sequence of functions, each called by the one before. The
 * call tree holds every path that a trace took, with its cost. The totals of
 * functions and of call edges follow from it.
 */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"
#include "machine/dso.h"
#include "machine/location.h"

struct call_site;
struct event;

struct cost {
	uint64_t branches, insns;
	uint64_t time; /* in nanoseconds */
	uint64_t period; /* the sum of the periods of the tree's period_event */
};

static inline void cost__add_to(struct cost *sum, const struct cost *cost)
{
	sum->branches += cost->branches;
	sum->insns += cost->insns;
	sum->time += cost->time;
	sum->period += cost->period;
}

/* One number by which to rank costs of any kind. */
static inline uint64_t cost__weight(const struct cost *cost)
{
	return cost->insns + cost->period + cost->time;
}

#define NO_SITE_YET UINT64_MAX

struct call_path {
	struct call_path *parent; /* NULL for the root */
	struct symbol *symbol; /* the last function; NULL for the root, and for unmapped code */
	uint64_t id; /* from 1, the root; a parent's is lower */
	uint64_t calls; /* not counting those with CALL_NOT_SEEN */
	struct location first_site; /* see call_sites.h; at first its offset is NO_SITE_YET */
	struct cost self; /* without the paths below it */
	struct call_site *sites; /* a list of the others */
	uint64_t ip; /* 0 unless the function is unknown */
};

/* The recorded samples of one event on one path. */
struct event_cost {
	const struct event *event;
	struct call_path *path;
	uint64_t samples, period;
};

#define RECENT_PATH_BITS 14

struct call_tree {
	VECTOR(struct call_path *) paths; /* the path with id N is at index N - 1 */
	struct hash children; /* every path but the root, by parent and function */
	struct call_path
		*recent[1 << RECENT_PATH_BITS]; /* a cache of those with a known function */
	struct arena memory; /* of the paths, which never move */
	uint64_t call_count; /* the id of the newest call */
	struct hash sites; /* struct call_site, by path and place */
	bool lacks_sites; /* memory ran out for one */

	VECTOR(struct event_cost *) event_costs; /* in the order of their first samples */
	struct hash event_costs_by_key; /* by the event's index and the path's id */
	/* Of the events that have samples so far, the first in the recording; or NULL. */
	const struct event *period_event;
	size_t period_event_index;
	bool has_other_events; /* an event besides that one has samples */
};

/* perf's flags of a call, and one of ours. */
enum call_flag {
	CALL_NOT_SEEN = 1 << 0, /* "no call" */
	CALL_NO_RETURN = 1 << 1,
	CALL_IS_JUMP = 1 << 2,
	CALL_UNDECIDED = 1 << 3, /* the trace allows another reading */
};

struct call {
	uint64_t id; /* from 1, in the order in which calls begin */
	uint64_t parent_id; /* 0 at the bottom of a stack */
	struct thread *thread;
	struct comm *comm;
	const struct call_path *path;
	struct location site; /* of the call or jump, in the parent; unknown if it was not seen */
	uint64_t call_time, return_time;
	uint64_t call_sample, return_sample; /* sample ids */
	uint64_t branches, insns, cycles; /* with those of its callees */
	uint32_t flags; /* enum call_flag */
};

int call_tree__init(struct call_tree *tree);
void call_tree__free(struct call_tree *tree);

static inline struct call_path *call_tree__root(const struct call_tree *tree)
{
	return tree->paths.items[0];
}

/* Counts a recorded sample. @index is the place of its event in the recording. */
int call_tree__add_sample(struct call_tree *tree, struct call_path *path, const struct event *event,
			  size_t index, uint64_t period);

static inline struct call_path **call_tree__recent(struct call_tree *tree,
						   const struct call_path *parent,
						   const struct symbol *function)
{
	uint64_t mixed = ((uintptr_t)parent + 3 * (uintptr_t)function) * 0x9e3779b97f4a7c15ULL;

	return &tree->recent[mixed >> (64 - RECENT_PATH_BITS)];
}

/* Finds or adds the path on which @parent calls the function at @ip. NULL when out of memory. */
struct call_path *call_tree__child(struct call_tree *tree, struct call_path *parent,
				   struct symbol *symbol, uint64_t ip);

/* The same, for inner loops. @function is no cold part. */
static inline struct call_path *call_tree__callee(struct call_tree *tree, struct call_path *parent,
						  struct symbol *function, uint64_t ip)
{
	struct call_path *path = *call_tree__recent(tree, parent, function);

	if (likely(path && path->parent == parent && path->symbol == function))
		return path;
	return call_tree__child(tree, parent, function, ip);
}
