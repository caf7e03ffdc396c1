// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/workspace.h"

/* Nothing says when a graph is no longer needed. Past this size, all are dropped. */
#define MAX_OTHER_GRAPHS_SIZE (32 << 20)

int workspace__init(struct workspace *workspace, struct code_cache *code, struct edge_table *edges)
{
	*workspace = (struct workspace){ .edges = edges };
	return code_view__init(&workspace->view, code);
}

/* Drops every graph but that of @kept_space, which may be NULL. */
static void drop_graphs(struct workspace *workspace, const struct address_space *kept_space)
{
	struct graph *kept = hash__remove(&workspace->graphs, (uintptr_t)kept_space, 0);

	hash__for_each(slot, &workspace->graphs)
		graph__delete(slot->value);
	hash__free(&workspace->graphs);
	if (kept && hash__put(&workspace->graphs, (uintptr_t)kept_space, 0, kept)) {
		graph__delete(kept);
		kept = NULL;
	}
	workspace->graph = kept;
	workspace->other_graphs_size = 0;
}

/* Makes the graph of @space, or NULL, the current one. */
static void switch_graph(struct workspace *workspace, const struct address_space *space)
{
	if (workspace->graph)
		workspace->other_graphs_size += graph__size(workspace->graph);
	workspace->graph = hash__find(&workspace->graphs, (uintptr_t)space, 0);
	if (workspace->graph)
		workspace->other_graphs_size -= graph__size(workspace->graph);
	if (workspace->other_graphs_size > MAX_OTHER_GRAPHS_SIZE)
		drop_graphs(workspace, space);
}

int workspace__look_at(struct workspace *workspace, const struct thread *thread)
{
	struct graph *graph;

	code_view__look_at(&workspace->view, thread);
	if (workspace->edge_epoch != workspace->edges->epoch)
		drop_graphs(workspace, NULL);
	workspace->edge_epoch = workspace->edges->epoch;
	switch_graph(workspace, thread->space);
	if (workspace->graph && workspace->graph->generation == workspace->view.generation)
		return 0;

	graph = graph__new(workspace->view.generation, ++workspace->graph_serial);
	if (!graph || hash__put(&workspace->graphs, (uintptr_t)thread->space, 0, graph)) {
		graph__delete(graph);
		return -ENOMEM;
	}
	graph__delete(workspace->graph);
	workspace->graph = graph;
	return 0;
}

void workspace__free(struct workspace *workspace)
{
	drop_graphs(workspace, NULL);
	free(workspace->strides);
	code_view__free(&workspace->view);
}
