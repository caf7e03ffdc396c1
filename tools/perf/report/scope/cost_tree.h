/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Call paths with their costs, in memory. Nothing recurses: a trace may be millions of calls deep. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"

/* In the order of the columns of the tables. */
enum cost_kind { COST_BRANCHES, COST_INSNS, COST_TIME, COST_PERIOD, COST_KINDS };

struct cost_node {
	struct cost_node *parent; /* NULL for the root */
	int64_t id; /* of its row in call_paths; above its parent's */
	int64_t symbol, ip;
	size_t index; /* in the tree's nodes */
	int64_t calls;
	int64_t self[COST_KINDS];
	int64_t total[COST_KINDS]; /* valid after cost_tree__add_up() */
};

struct cost_tree {
	VECTOR(struct cost_node *) nodes; /* each after its parent, so the root is first */
	struct hash children; /* the nodes of cost_tree__child(), by parent and symbol */
	int64_t last_id; /* cost_tree__child() numbers its nodes from the next one on */
	struct arena memory;
};

/* Makes the root, whose id is 1. Free the tree even after a failure. */
int cost_tree__init(struct cost_tree *tree, int64_t last_id);
void cost_tree__free(struct cost_tree *tree);

/* These two return NULL when out of memory. The first adds a node for a path of the file. */
struct cost_node *cost_tree__add(struct cost_tree *tree, struct cost_node *parent, int64_t id,
				 int64_t symbol);
/* Finds or adds a node that has a new id. */
struct cost_node *cost_tree__child(struct cost_tree *tree, struct cost_node *parent,
				   int64_t symbol);

/* Sets the totals. A negative self cost becomes 0 first. */
void cost_tree__add_up(struct cost_tree *tree);
/* Fills the empty @inverted with each stack of @tree, innermost frame first, up to @depth frames. */
int cost_tree__invert(struct cost_tree *inverted, const struct cost_tree *tree, int64_t depth);

static inline struct cost_node *cost_tree__root(const struct cost_tree *tree)
{
	return tree->nodes.items[0];
}

/* Saturates: a damaged database may hold any number. */
static inline void cost__add(int64_t *sum, int64_t cost)
{
	if (__builtin_add_overflow(*sum, cost, sum))
		*sum = cost > 0 ? INT64_MAX : INT64_MIN;
}

static inline void costs__add(int64_t sums[COST_KINDS], const int64_t costs[COST_KINDS])
{
	for (int kind = 0; kind < COST_KINDS; kind++)
		cost__add(&sums[kind], costs[kind]);
}

static inline bool costs__any(const int64_t costs[COST_KINDS])
{
	return costs[COST_BRANCHES] || costs[COST_INSNS] || costs[COST_TIME] || costs[COST_PERIOD];
}
