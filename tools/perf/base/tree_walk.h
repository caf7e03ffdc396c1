/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Walks a tree whose nodes are numbered, without recursion: call trees can be very deep. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct tree_walk {
	size_t count; /* of nodes; node 0 is the root */
	size_t (*parent_of)(void *context, size_t node);
	/* Called before a node's children, and again after them. Not called for the root. */
	int (*visit)(void *context, size_t node, bool entering);
	void *context;
};

/* Takes siblings in order of their numbers. Stops at the first error. */
int tree_walk__run(const struct tree_walk *walk);
