/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A graph remembers the steps that a decoder has taken through the code of one
 * address space, so that it can take them again without looking at the code. It is
 * only a cache: a step that is not in it is taken a block at a time.
 *
 * BTS uses only the table of targets. For PT's nodes, see pt/pt_graph.c.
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

/* How a node ends. */
enum node_kind {
	NODE_CONDITIONAL,
	NODE_RETURN,
	NODE_INDIRECT_JUMP,
	NODE_INDIRECT_CALL,
	NODE_DIRECT, /* it is full, and next[0] continues it */
};

#define NODE_MAX_DIRECT 2

/* The direct branches from a position on, and the first branch that needs a packet. */
struct node {
	/* The direct branches, and then a conditional one once next[1] is known. */
	uint32_t edges[NODE_MAX_DIRECT + 1];
	uint8_t kind; /* enum node_kind */
	uint8_t direct_count;
	uint16_t insns; /* from its start through its last branch */
	uint64_t return_to; /* of the one direct call in it; 0 if there is none */
	union {
		uint32_t next[2]; /* by the TNT bit; 0 until the trace has gone that way */
		uint64_t indirect_return_to; /* for NODE_INDIRECT_CALL */
	};
};

_Static_assert(sizeof(struct node) == 32, "two nodes fill a cache line");

/* The parts of a node that the inner loop seldom reads. */
struct node_details {
	struct position start;
	struct position last; /* at the block of its last branch; unused for NODE_DIRECT */
	uint8_t last_insns; /* of that block */
	bool is_generated; /* its first block is; if not, only its last block may be */
};

struct graph {
	uint64_t generation; /* of the address space, in which the graph is valid */
	struct memo targets; /* where a branch with a recorded target leads */
	struct memo by_position; /* the node that starts at a position */
	VECTOR(struct node) nodes; /* by number; 0 is not a node */
	VECTOR(struct node_details) details; /* one for each node */
};

/* NULL when out of memory. */
struct graph *graph__new(uint64_t generation);
void graph__delete(struct graph *graph);
/* The bytes of memory that it takes. */
size_t graph__size(const struct graph *graph);
