// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/graph.h"

struct graph *graph__new(uint64_t generation, uint32_t serial)
{
	struct graph *graph = calloc(1, sizeof(*graph));

	if (!graph)
		return NULL;
	graph->generation = generation;
	graph->serial = serial;
	if (memo__init(&graph->targets) || memo__init(&graph->by_position) ||
	    vector__push(&graph->nodes, (struct node){ 0 })) {
		graph__delete(graph);
		return NULL;
	}
	return graph;
}

void graph__delete(struct graph *graph)
{
	if (!graph)
		return;
	memo__free(&graph->targets);
	memo__free(&graph->by_position);
	vector__free(&graph->nodes);
	free(graph);
}

size_t graph__size(const struct graph *graph)
{
	return memo__size(&graph->targets) + memo__size(&graph->by_position) +
	       graph->nodes.count * sizeof(struct node);
}
