/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Every distinct call stack of a trace, as a tree, with the cost of each. The
 * totals of functions and of call edges follow from it.
 */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"
#include "machine/dso.h"

struct cost {
	uint64_t branches, insns, time, period;
};

struct call_path {
	struct call_path *parent; /* NULL for the root */
	struct call_path *latest_child; /* it is likely to be asked for again */
	struct symbol *symbol;
	uint64_t ip; /* 0 unless the function is unknown */
	uint64_t id; /* from 1, the root; a parent's is lower */
	uint64_t calls;
	struct cost self;
};

struct call_tree {
	VECTOR(struct call_path *) paths; /* by id, less one */
	struct hash children;
	struct arena memory;
	uint64_t call_count; /* the id of the newest call */
};

/* perf's flags of a call, and one of ours. */
enum call_flag {
	CALL_NOT_SEEN = 1 << 0, /* "no call" */
	CALL_NO_RETURN = 1 << 1,
	CALL_IS_JUMP = 1 << 2,
	CALL_UNDECIDED = 1 << 3, /* the trace allows another reading */
};

struct call {
	uint64_t id, parent_id;
	struct thread *thread;
	struct comm *comm;
	const struct call_path *path;
	struct location site; /* of the call or jump, in the parent; unknown if it was not seen */
	uint64_t call_time, return_time;
	uint64_t call_sample, return_sample;
	uint64_t branches, insns, cycles;
	uint32_t flags;
};

int call_tree__init(struct call_tree *tree);
void call_tree__free(struct call_tree *tree);

static inline struct call_path *call_tree__root(const struct call_tree *tree)
{
	return tree->paths.items[0];
}

/* Finds or adds the path on which @parent calls the function at @ip. NULL when out of memory. */
struct call_path *call_tree__child(struct call_tree *tree, struct call_path *parent,
				   struct symbol *symbol, uint64_t ip);
