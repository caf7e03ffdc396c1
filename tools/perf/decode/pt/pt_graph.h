/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Adds nodes and links to the workspace's graph, as the trace first needs them. Each
 * function gives the node 0 where the code does something unusual, or memory runs out.
 */
#pragma once

#include "decode/workspace.h"

/* A way from one node to the next. */
struct link {
	uint32_t edge; /* 0 if it takes no branch */
	uint32_t node;
};

uint32_t pt_graph__node(struct workspace *workspace, const struct position *at);
/* The successor of node @number, unless its branch is a taken indirect one. */
struct link pt_graph__follow(struct workspace *workspace, uint32_t number, bool taken);
/* The same for an indirect branch that goes to @to. */
struct link pt_graph__jump(struct workspace *workspace, uint32_t number, uint64_t to);
