/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Divides costs among the images of a node (see inline_frames.c), losing nothing to rounding. */
#pragma once

#include "report/scope/cost_tree.h"

struct copy;

/* What is shared out: each kind of cost, and then calls. */
enum { CALLS = COST_KINDS, AMOUNT_KINDS };

struct image {
	struct cost_node *node; /* until the image is placed, that of its caller */
	const struct copy *copy; /* that calls it */
	int64_t left[AMOUNT_KINDS]; /* of its total; its calls stay */
};

/* Hands out @amount in proportion to weights that add up to @whole. */
struct divider {
	int64_t amount, given;
	__int128 whole, passed;
};

/* The parts add up to the amount exactly. With no weights at all, the first takes it. */
int64_t divider__next_part(struct divider *divider, int64_t weight);
struct divider images__divide(const struct image *images, size_t count, int kind, int64_t amount);
/* The next part, which is taken off what @image has left. */
int64_t divider__take_part(struct divider *divider, struct image *image, int kind);
int64_t cost_node__amount(const struct cost_node *node, int kind);
/* Makes the sites' amounts of one kind add up to the node's. False if they did not. */
bool images__fit(struct image *sites, size_t count, const struct cost_node *node, int kind);
/* Keeps the @limit costliest. Each other joins one under the same caller, if there is one. */
void images__merge(struct image *items, size_t count, size_t limit);
