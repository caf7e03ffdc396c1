/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A workspace holds the caches of one decoding thread. No other thread touches them,
 * so the inner loops need no lock and no atomic operation.
 */
#pragma once

#include "decode/graph.h"
#include "decode/x86/code_cache.h"
#include "machine/edge_table.h"

struct trace_config;

struct workspace {
	struct code_view view;
	const struct trace_config *config; /* of the PT decoder that last used it, or NULL */
	struct edge_table *edges; /* shared by all workspaces */
	uint32_t edge_epoch; /* that the numbers in the graphs belong to */
	struct graph *graph; /* of the thread that it looks at; NULL before the first */
	struct hash graphs; /* (address space, 0) -> struct graph */
	size_t other_graphs_size; /* the bytes of all but the current one */
	uint32_t graph_serial; /* that of the newest */
	struct stride
		*strides; /* a cache for all graphs: see pt/pt_stride.h; NULL until it is needed */
};

/* These return 0 or -ENOMEM. */
int workspace__init(struct workspace *workspace, struct code_cache *code, struct edge_table *edges);
/* Due before each call of a decoder: the traced thread or its maps may have changed. */
int workspace__look_at(struct workspace *workspace, const struct thread *thread);
/* All zeros is a workspace too. */
void workspace__free(struct workspace *workspace);
