/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One thread's code, as blocks that point at their successors. Each thread has its own
 * view, because its log says when it began to run each version of generated code.
 */
#pragma once

#include "record/software/mapped_code.h"

/* How a block ends. */
enum block_end {
	END_UNDECODED, /* only @start is valid */
	END_UNREADABLE, /* the same, and there is no instruction there */
	END_STRAIGHT, /* with no branch */
	END_JUMP,
	END_CALL,
	/* The log says where the following lead. */
	END_CONDITIONAL,
	END_RETURN,
	END_INDIRECT_JUMP,
	END_INDIRECT_CALL,
	END_SYSTEM_CALL, /* or a software interrupt */
};

/* It stays at its place in memory when its code changes, and is then decoded again. */
struct code_node {
	uint64_t start;
	/* What follows it in memory, and its target; of an indirect branch, the latest or NULL. */
	struct code_node *after, *target;
	uint16_t size, instructions;
	uint8_t last_length;
	uint8_t end; /* enum block_end */
	struct code_node *next_in_page;
};

/* Set @files; the rest starts as zeros. */
struct code_graph {
	const struct mapped_code *files;
	struct hash nodes, pages; /* both by address */
	struct arena arena; /* holds both */
};

void code_graph__clear(struct code_graph *graph);
/* The block that starts at @address; it may be undecoded. NULL when out of memory. */
struct code_node *code_graph__find(struct code_graph *graph, uint64_t address);
void code_graph__decode(struct code_graph *graph, struct code_node *node);
/* How many of a block's instructions come before @address, or -1 if none starts there. */
int code_graph__count_before(struct code_graph *graph, const struct code_node *node,
			     uint64_t address);

/* Generated code, which hides what a file has there: 0 or -ENOMEM. */
int code_graph__write(struct code_graph *graph, uint64_t address, const void *bytes, size_t size);
/* A file has been mapped there. */
void code_graph__reload(struct code_graph *graph, uint64_t start, uint64_t size);

static inline uint64_t code_node__last(const struct code_node *node)
{
	return node->start + node->size - node->last_length;
}
