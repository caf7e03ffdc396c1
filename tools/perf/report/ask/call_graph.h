/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The call tree, cut down to what can be shown. Call paths through the same functions are
 * merged into one frame. With a subject, all its outermost calls are merged into the root.
 */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "report/ask/subject.h"

struct function {
	const char *name, *dso, *file, *source; /* "" where unknown; @source is "file:line" */
	int64_t line;
	uint64_t base_hash; /* of the name, less what differs from build to build */
};

/* The innermost entry of one call stack. Costs are in the question's metric. */
struct frame {
	struct frame *parent, *child, *sibling; /* the first child, and the next sibling; or NULL */
	const struct function *function;
	int64_t symbol, calls, self;
	int64_t total; /* the children's totals add up to no more than this */
	int64_t unshown; /* the part of the total that no child in the graph has */
	int64_t start; /* the cost to its left, in a flame graph */
	int64_t depth; /* 0 for the root */
	struct frame
		*match; /* after call_graph__match(): the same stack in the other graph, or NULL */
};

struct call_graph_limits {
	double percent; /* the smallest frame, as a share of the root */
	int64_t depth;
	size_t frames; /* 0 for any number */
	bool by_name; /* the order of siblings; otherwise the costliest is first */
};

struct call_graph {
	VECTOR(struct frame *) frames; /* depth first; empty if only the SQL was wanted */
	struct subject subject; /* its count is 0 where the root is the whole trace */
	struct call_graph_limits limits;
	bool too_deep, too_small; /* why frames were left out; both may hold */
	struct arena arena;
};

/* Needs the metric. @subject is a function's name, or NULL. Free the graph even after a failure. */
int call_graph__load(struct call_graph *graph, struct question *question, const char *subject,
		     struct call_graph_limits limits);
/* Pairs the frames of two graphs that have the same functions on their stacks. */
int call_graph__match(struct call_graph *a, struct call_graph *b);
void call_graph__free(struct call_graph *graph);
