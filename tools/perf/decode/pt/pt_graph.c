// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/pt/pt_graph.h"

#include "decode/flow.h"
#include "decode/pt/pt_walk.h"

static struct memo_key position_key(const struct position *at)
{
	return (struct memo_key){ at->ip, (uint64_t)at->code.size << 32 | at->insns,
				  (uint32_t)at->traits << 16 | at->tx_flag };
}

static enum node_kind kind_of(const struct block *block)
{
	switch (block->flags) {
	case 0:
		return NODE_STRAIGHT;
	case BRANCH | BRANCH_CONDITIONAL:
		return NODE_CONDITIONAL;
	case BRANCH | BRANCH_RETURN:
		return NODE_RETURN;
	case BRANCH:
	case BRANCH | BRANCH_CALL:
		return block->traits & TRAIT_INDIRECT ? NODE_INDIRECT : NODE_DIRECT;
	default:
		return NODE_UNUSUAL;
	}
}

uint32_t pt_graph__node(struct workspace *workspace, const struct position *at)
{
	struct graph *graph = workspace->graph;
	struct memo_slot slot = { position_key(at), .node = graph->nodes.count };
	uint32_t known = memo__find(&graph->by_position, slot.key)->node;
	const struct block *block;
	struct node node;

	if (known)
		return known;
	block = code_view__block(&workspace->view, at->ip);
	if (!block->size || slot.node == MAX_NODES)
		return 0;
	node = (struct node){
		.at = *at,
		.return_to = pt_block__pushes_return(block) ? at->ip + block->size : 0,
		.kind = kind_of(block),
		.insns = block->insns,
		.may_be_stale = pt_block__may_be_stale(block, workspace->config),
	};
	if (vector__push(&graph->nodes, node) || memo__put(&graph->by_position, slot))
		return 0;
	return slot.node;
}

/* Takes the node's branch to @to; with 0, a direct branch to its own target. */
static struct link take_branch(struct workspace *workspace, uint32_t number, uint64_t to)
{
	struct position at = workspace->graph->nodes.items[number].at;
	struct block block = *code_view__block(&workspace->view, at.ip);
	struct link link = { 0 };

	link.edge = position__branch(&at, workspace, &block, to ?: pt_block__target(&block, at.ip));
	if (link.edge)
		link.node = pt_graph__node(workspace, &at);
	return link;
}

struct link pt_graph__follow(struct workspace *workspace, uint32_t number, bool taken)
{
	struct node *node = &workspace->graph->nodes.items[number];
	struct link link = { taken ? node->edge : 0, node->next[taken] };

	if (link.node)
		return link;
	if (taken) {
		link = take_branch(workspace, number, 0);
	} else {
		struct position at = node->at;

		position__fall_through(&at, code_view__block(&workspace->view, at.ip));
		link.node = pt_graph__node(workspace, &at);
	}
	/* A new node may have moved the others. */
	node = &workspace->graph->nodes.items[number];
	node->next[taken] = link.node;
	if (taken)
		node->edge = link.edge;
	return link;
}

struct link pt_graph__jump(struct workspace *workspace, uint32_t number, uint64_t to)
{
	struct memo *targets = &workspace->graph->targets;
	struct memo_key key = { to, number, 0 };
	const struct memo_slot *known = memo__find(targets, key);
	struct link link = { known->edge, known->node };

	if (link.node || !to)
		return link;
	link = take_branch(workspace, number, to);
	/* If memory runs out, it is worked out again. */
	if (link.node)
		memo__put(targets, (struct memo_slot){ key, link.edge, link.node });
	return link;
}
