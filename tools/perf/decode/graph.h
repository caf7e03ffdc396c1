/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A graph remembers the steps that a decoder has taken through the code of one
 * address space, so that it can take them again without looking at the code. It is
 * only a cache: a step that is not in it is taken a block at a time.
 *
 * For PT, a node is a block at one position, and links to the nodes after it. The same
 * block is another node after a branch that was not taken, because its edge then has more
 * instructions. BTS needs no nodes, since its records say where each branch goes.
 */
#pragma once

#include "base/vector.h"
#include "decode/memo.h"
#include "machine/edge.h"

/* Where a thread is in its code: everything that its next edge depends on. */
struct position {
	uint64_t ip; /* of the next instruction to execute */
	uint16_t tx_flag; /* BRANCH_IN_TX inside a transaction, else 0 */

	/* Gathered since the last branch, for the next one. */
	uint16_t traits;
	uint32_t insns;
	struct straight_code code;
};

/* How a node's block ends. */
enum node_kind {
	NODE_STRAIGHT, /* with no branch */
	NODE_DIRECT, /* a jump or a call */
	NODE_CONDITIONAL,
	NODE_RETURN,
	NODE_INDIRECT, /* a jump or a call */
	NODE_UNUSUAL, /* a system call, for one */
};

#define MAX_NODES (1 << 22)

struct node {
	struct position at;
	uint64_t return_to; /* that its call pushes; or 0 */
	/* Without and with its direct branch taken; 0 until the trace has gone that way. */
	uint32_t next[2];
	uint32_t edge; /* of that branch; valid if next[1] is not 0 */
	uint8_t kind; /* enum node_kind */
	uint8_t insns;
	bool may_be_stale; /* see pt_block__may_be_stale() */
};

struct graph {
	uint64_t generation; /* of the address space, in which the graph is valid */
	uint32_t serial; /* never 0; no other graph of the workspace has had it */
	struct memo targets; /* where a branch with a recorded target leads */
	struct memo by_position; /* the node at a position */
	VECTOR(struct node) nodes; /* by number; 0 is not a node */
};

/* NULL when out of memory. */
struct graph *graph__new(uint64_t generation, uint32_t serial);
void graph__delete(struct graph *graph);
/* The bytes of memory that it takes. */
size_t graph__size(const struct graph *graph);
