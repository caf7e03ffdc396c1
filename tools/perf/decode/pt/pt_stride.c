// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/pt/pt_stride.h"

#include <string.h>

#include "base/huge_pages.h"
#include "decode/pt/pt_graph.h"

#define CACHE_SIZE (sizeof(struct stride) << STRIDE_CACHE_BITS)
/* More blocks than this without a packet may be an endless loop, which pt_walk.c reports. */
#define MAX_BLOCKS 64
#define NO_BITS (1U << STRIDE_BITS)

_Static_assert(MAX_BLOCKS *BLOCK_MAX_INSNS <= UINT16_MAX, "stride.insns has 16 bits");

struct builder {
	struct stride stride; /* as far as the current node */
	struct workspace *workspace;
	uint32_t number; /* of the current node */
	unsigned int bits; /* the unused ones, as in a state */
};

enum outcome {
	PASSED, /* a node that needs no packet */
	USED_PACKET,
	FULL,
	UNUSUAL,
};

static bool has_bits(const struct builder *builder)
{
	return builder->bits != NO_BITS;
}

static bool has_tip(const struct builder *builder)
{
	return builder->stride.key.tip && !builder->stride.uses_tip;
}

static bool take_bit(struct builder *builder)
{
	bool bit = builder->bits >> STRIDE_BITS;

	builder->bits = (builder->bits << 1) % (2 * NO_BITS);
	builder->stride.bits_used++;
	return bit;
}

static bool needs_packet(const struct node *node)
{
	return node->kind != NODE_STRAIGHT && node->kind != NODE_DIRECT;
}

/* Returns the address, if the stride has pushed it itself. */
static uint64_t pop_return(struct stride *stride)
{
	if (stride->push_count)
		return stride->pushes[--stride->push_count];
	stride->pop_count++;
	return stride->key.return_to;
}

/* Uses up the bit or the TIP that the node needs, if any. */
static struct link choose_link(struct builder *builder, const struct node *node)
{
	struct workspace *workspace = builder->workspace;
	struct stride *stride = &builder->stride;

	if (!needs_packet(node))
		return pt_graph__follow(workspace, builder->number, node->kind == NODE_DIRECT);
	if (node->kind == NODE_CONDITIONAL && has_bits(builder))
		return pt_graph__follow(workspace, builder->number, take_bit(builder));
	if (node->kind == NODE_RETURN && has_bits(builder))
		return pt_graph__jump(workspace, builder->number,
				      take_bit(builder) ? pop_return(stride) : 0);
	if (node->kind == NODE_CONDITIONAL || node->kind == NODE_UNUSUAL || !has_tip(builder))
		return (struct link){ 0 };
	/* A TIP may be used before the bits are: see walk_indirect(). */
	if (node->kind == NODE_RETURN)
		pop_return(stride);
	stride->uses_tip = true;
	return pt_graph__jump(workspace, builder->number, stride->key.tip);
}

static enum outcome add_node(struct builder *builder)
{
	struct node node = builder->workspace->graph->nodes.items[builder->number];
	struct stride *stride = &builder->stride;
	struct link link;

	if (node.kind == NODE_RETURN && has_bits(builder) && !stride->push_count &&
	    stride->pop_count)
		return FULL;
	if (stride->edge_count == STRIDE_MAX_EDGES ||
	    (node.return_to && stride->push_count == STRIDE_MAX_PUSHES))
		return FULL;
	link = choose_link(builder, &node);
	if (!link.node)
		return UNUSUAL;

	if (stride->edges_before_time == STRIDE_KEEPS_TIME &&
	    (needs_packet(&node) || node.may_be_stale))
		stride->edges_before_time = stride->edge_count;
	if (node.return_to)
		stride->pushes[stride->push_count++] = node.return_to;
	stride->push_peak = max(stride->push_peak, stride->push_count);
	if (link.edge)
		stride->edges[stride->edge_count++] = link.edge;
	stride->insns += node.insns;
	stride->next_state = stride__state(builder->workspace->graph, link.node);
	builder->number = link.node;
	return needs_packet(&node) ? USED_PACKET : PASSED;
}

static bool leads_to_packet(struct workspace *workspace, uint32_t number)
{
	for (int blocks = 0; number && blocks < MAX_BLOCKS; blocks++) {
		const struct node *node = &workspace->graph->nodes.items[number];

		if (needs_packet(node))
			return true;
		number = pt_graph__follow(workspace, number, node->kind == NODE_DIRECT).node;
	}
	return false;
}

/* A stride that meets an obstacle ends where it last used a packet, if it has. */
static bool build(struct workspace *workspace, struct stride_key key, struct stride *built)
{
	struct builder builder = {
		.workspace = workspace,
		.stride = { .key = key, .edges_before_time = STRIDE_KEEPS_TIME },
		.number = stride__node(key.state_and_bits),
		.bits = key.state_and_bits % (2 * NO_BITS),
	};
	enum outcome outcome = PASSED;
	bool has_used_packet = false;

	for (int blocks = 0; blocks < MAX_BLOCKS && outcome <= USED_PACKET; blocks++) {
		outcome = add_node(&builder);
		if (outcome != USED_PACKET)
			continue;
		*built = builder.stride;
		has_used_packet = true;
		if (!has_bits(&builder) && !has_tip(&builder))
			return true;
	}
	if (has_used_packet)
		return true;
	if (outcome == UNUSUAL || !leads_to_packet(workspace, builder.number))
		return false;
	*built = builder.stride;
	return true;
}

bool stride__prepare_cache(struct workspace *workspace)
{
	if (workspace->strides)
		return true;
	workspace->strides = huge_pages__alloc(CACHE_SIZE);
	if (!workspace->strides)
		return false;
	memset(workspace->strides, 0, CACHE_SIZE);
	return true;
}

/*
 * A new stride gets its first place, and the one that was there moves to the neighbouring slot.
 * It stays there when it is found, or two busy strides would swap places all the time.
 */
const struct stride *stride__find(struct workspace *workspace, uint64_t state_and_bits,
				  uint64_t return_to, uint64_t tip)
{
	struct stride_key key = { state_and_bits, return_to, tip };
	struct stride *first = stride__slot(workspace->strides, key);
	struct stride *second = &workspace->strides[(first - workspace->strides) ^ 1];
	struct stride built;

	if (stride__has_key(second, key))
		return second;
	if (!build(workspace, key, &built))
		return NULL;
	if (first->key.state_and_bits)
		*second = *first;
	*first = built;
	return first;
}
