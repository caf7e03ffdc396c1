// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * PT has no packet for a direct jump or call, so all that happens between two packets
 * is known beforehand. A node holds it: the edges of those direct branches, and then
 * the branch that needs a TNT bit or a TIP.
 *
 *	node 1:	call f		edges[0]
 *	     f:	test ...
 *		jz a		edges[1], if taken ---> next[1]
 *				    if not taken   ---> next[0]
 *
 * A node starts at a position, not at an address. The same address is another position
 * after a branch that was not taken, because the next edge then has more instructions.
 */
#include "decode/pt/pt_graph.h"

#include "decode/flow.h"
#include "decode/pt/pt_walk.h"

/* More blocks than this without a packet may be an endless loop, which pt_walk.c reports. */
#define MAX_BLOCKS_BETWEEN_PACKETS 64

_Static_assert(MAX_BLOCKS_BETWEEN_PACKETS *BLOCK_MAX_INSNS <= UINT16_MAX, "node.insns is 16 bits");

static struct memo_key position_key(const struct position *at)
{
	return (struct memo_key){ at->ip, (uint64_t)at->code.size << 32 | at->insns,
				  (uint32_t)at->traits << 16 | at->tx_flag };
}

static struct block block_at(struct workspace *workspace, const struct position *at)
{
	return *code_view__block(&workspace->view, at->ip);
}

/* Ends the node with a branch that needs a packet. False for a system call and the like. */
static bool end_node(struct node *node, const struct block *block, uint64_t ip)
{
	switch (block->flags) {
	case BRANCH | BRANCH_CONDITIONAL:
		node->kind = NODE_CONDITIONAL;
		return true;
	case BRANCH | BRANCH_RETURN:
		node->kind = NODE_RETURN;
		return true;
	case BRANCH:
		node->kind = NODE_INDIRECT_JUMP;
		return true;
	case BRANCH | BRANCH_CALL:
		node->kind = NODE_INDIRECT_CALL;
		node->indirect_return_to = ip + block->size;
		return true;
	default:
		return false;
	}
}

/* Adds a block that needs no packet, and moves @at past it. */
static bool add_block(struct workspace *workspace, struct node *node, const struct block *block,
		      struct position *at)
{
	uint32_t edge;

	node->insns += block->insns;
	if (!block->flags) {
		position__fall_through(at, block);
		return true;
	}
	if (pt_block__pushes_return(block))
		node->return_to = at->ip + block->size;
	edge = position__branch(at, workspace, block, pt_block__target(block, at->ip));
	node->edges[node->direct_count++] = edge;
	return edge;
}

static bool has_room_for(const struct node *node, const struct node_details *details,
			 const struct block *block)
{
	if (pt_block__is_generated(block) && !details->is_generated)
		return false;
	if (pt_block__pushes_return(block) && node->return_to)
		return false;
	return !block->flags || node->direct_count < NODE_MAX_DIRECT;
}

static uint32_t find_or_add_node(struct workspace *workspace, const struct position *start,
				 unsigned int blocks_left);

static bool fill_node(struct workspace *workspace, struct node *node, struct node_details *details,
		      unsigned int blocks_left)
{
	struct position *at = &details->last;

	for (bool first = true; blocks_left--; first = false) {
		struct block block = block_at(workspace, at);

		if (!block.size)
			return false;
		if (first)
			details->is_generated = pt_block__is_generated(&block);
		if (pt_block__needs_packet(&block)) {
			node->insns += block.insns;
			details->last_insns = block.insns;
			return end_node(node, &block, at->ip);
		}
		if (!has_room_for(node, details, &block)) {
			node->kind = NODE_DIRECT;
			node->next[0] = find_or_add_node(workspace, at, blocks_left);
			return node->next[0];
		}
		if (!add_block(workspace, node, &block, at))
			return false;
	}
	return false;
}

static uint32_t find_or_add_node(struct workspace *workspace, const struct position *start,
				 unsigned int blocks_left)
{
	struct graph *graph = workspace->graph;
	struct memo_slot slot = *memo__find(&graph->by_position, position_key(start));
	struct node_details details = { .start = *start, .last = *start };
	struct node node = { 0 };

	if (slot.node)
		return slot.node;
	if (!fill_node(workspace, &node, &details, blocks_left))
		return 0;
	slot = (struct memo_slot){ position_key(start), .node = graph->nodes.count };
	if (vector__reserve(&graph->nodes, slot.node + 1) ||
	    vector__reserve(&graph->details, slot.node + 1) || memo__put(&graph->by_position, slot))
		return 0;
	graph->nodes.items[graph->nodes.count++] = node;
	graph->details.items[graph->details.count++] = details;
	return slot.node;
}

uint32_t pt_graph__node(struct workspace *workspace, const struct position *at)
{
	return find_or_add_node(workspace, at, MAX_BLOCKS_BETWEEN_PACKETS);
}

uint32_t pt_graph__link(struct workspace *workspace, uint32_t number, bool taken)
{
	struct position at = workspace->graph->details.items[number].last;
	struct block block = block_at(workspace, &at);
	uint32_t edge = 0, next;
	struct node *node;

	if (taken) {
		edge = position__branch(&at, workspace, &block, pt_block__target(&block, at.ip));
		if (!edge)
			return 0;
	} else {
		position__fall_through(&at, &block);
	}
	next = pt_graph__node(workspace, &at);
	node = &workspace->graph->nodes.items[number];
	node->next[taken] = next;
	if (taken)
		node->edges[node->direct_count] = edge;
	return next;
}

bool pt_graph__add_target(struct workspace *workspace, uint32_t number, uint64_t to)
{
	struct position at = workspace->graph->details.items[number].last;
	struct block block = block_at(workspace, &at);
	struct memo_slot slot = { .key = pt_graph__target_key(number, to) };

	slot.edge = position__branch(&at, workspace, &block, to);
	if (!slot.edge)
		return false;
	slot.node = pt_graph__node(workspace, &at);
	return slot.node && !memo__put(&workspace->graph->targets, slot);
}
