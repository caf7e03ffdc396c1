/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The call tree, cut down to what can be shown. Paths through the same functions
 * are merged; so are all the outermost calls of the subject, where there is one.
 */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "report/ask/subject.h"

struct function {
	const char *name, *dso, *source; /* "" where unknown */
};

struct frame {
	struct frame *parent, *child, *sibling;
	const struct function *function;
	int64_t symbol, calls, self, total;
	int64_t unshown; /* the part of the total that no child in the graph has */
	int64_t start; /* the cost to its left, in a flame graph */
	int64_t depth;
};

struct call_graph_limits {
	double percent; /* of the root */
	int64_t depth;
	size_t frames;
	bool by_name; /* the order of siblings; otherwise the costliest is first */
};

struct call_graph {
	VECTOR(struct frame *) frames; /* depth first; empty if only the SQL was wanted */
	struct subject subject; /* its count is 0 where the root is the whole trace */
	struct call_graph_limits limits;
	bool too_deep, too_small; /* why frames were left out */
	struct arena arena;
};

/* The report's options override @usual. Free the graph even after a failure. */
int call_graph__load(struct call_graph *graph, struct report *report,
		     struct call_graph_limits usual);
void call_graph__free(struct call_graph *graph);
