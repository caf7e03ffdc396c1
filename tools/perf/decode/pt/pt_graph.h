/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Adds nodes and links to the workspace's graph, as the trace first needs them. Each
 * function fails where the code does something unusual, or memory runs out: the caller
 * then walks that part a block at a time.
 */
#pragma once

#include "decode/workspace.h"

/* The node that starts at @at, or 0. */
uint32_t pt_graph__node(struct workspace *workspace, const struct position *at);
/* Sets next[@taken] of a NODE_CONDITIONAL, and returns it; or 0. */
uint32_t pt_graph__link(struct workspace *workspace, uint32_t number, bool taken);
/* Adds the indirect branch that ends node @number, and goes to @to, to the table of targets. */
bool pt_graph__add_target(struct workspace *workspace, uint32_t number, uint64_t to);

static inline struct memo_key pt_graph__target_key(uint32_t number, uint64_t to)
{
	return (struct memo_key){ to, number, 0 };
}
