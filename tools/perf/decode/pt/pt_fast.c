// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The inner loop of the PT decoder. It reads the few packets that make up nearly all of
 * a trace, and takes one node of the graph for each TNT bit or TIP. It decides nothing
 * about the code: at whatever the graph cannot hold, it stops, and pt_walk.c goes on.
 *
 * The loop's state is in a local structure, and the helpers that take it are inlined,
 * so that it stays in registers.
 */
#include "decode/pt/pt_fast.h"

#include <string.h>

#include "decode/pt/pt_graph.h"

#define INLINE static inline __attribute__((always_inline))

/* First bytes of packets, and LONG_TNT's first two as a little-endian number. */
enum { PAD = 0x00, EXTENDED = 0x02, TIP = 0x0d, TSC = 0x19, MTC = 0x59, LONG_TNT = 0xa302 };

#define TIP_MASK 0x1f
#define CYC_MASK 0x03
#define MAX_CYC_SIZE 4
/* The loop reads this far from the start of a packet without a check. */
#define READ_AHEAD 16
#define NO_BITS (1ULL << 63)

struct loop {
	const uint8_t *at, *end; /* packets that start before the end may be read */
	uint32_t *token, *token_end;
	const struct node *nodes;
	uint32_t number; /* of the current node */
	uint64_t bits; /* the TNT bits from the top down, then a 1, then zeros */
	uint64_t untimed_insns;
	unsigned int return_top, return_count;
};

/* Where in the current node the loop has come to a stop. */
enum progress { GOES_ON, STOPS_AT_START, STOPS_AT_LAST };

INLINE uint64_t load(const uint8_t *bytes)
{
	uint64_t value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

/* @payload has a stop bit, the TNT bits, and one spare bit. */
INLINE uint64_t align_bits(uint64_t payload)
{
	return (payload | 1) << __builtin_clzll(payload) << 1;
}

/* Returns the size of the packet, or 0 if it is too long for us. */
static size_t parse_cyc(const uint8_t *bytes, uint64_t *cycles)
{
	bool has_more = bytes[0] & 4;
	size_t size = 1;

	*cycles = bytes[0] >> 3;
	for (; has_more && size < MAX_CYC_SIZE; size++) {
		*cycles |= (uint64_t)(bytes[size] >> 1) << (7 * size - 2);
		has_more = bytes[size] & 1;
	}
	return has_more ? 0 : size;
}

/* Returns the size of the packet, or 0 if it is no TSC, MTC or CYC. */
static size_t read_timing(struct pt_walk *walk, const struct pt_packets *packets,
			  const uint8_t *bytes)
{
	struct pt_packet packet;
	size_t size = 0;

	if (bytes[0] == TSC) {
		packet.type = ppt_tsc;
		packet.payload.tsc.tsc = load(bytes) >> 8;
		size = 8;
	} else if (bytes[0] == MTC) {
		packet.type = ppt_mtc;
		packet.payload.mtc.ctc = bytes[1];
		size = 2;
	} else if ((bytes[0] & CYC_MASK) == CYC_MASK) {
		packet.type = ppt_cyc;
		size = parse_cyc(bytes, &packet.payload.cyc.value);
	}
	if (size)
		pt_walk__read_time(walk, &packet, packets->window.piece.reference);
	return size;
}

/* Reads until there are TNT bits, or a TIP is next. False at any packet that is not for us. */
INLINE bool read_packets(struct loop *loop, struct pt_walk *walk, const struct pt_packets *packets)
{
	while (likely(loop->at < loop->end)) {
		uint64_t bytes = load(loop->at);
		uint8_t first = bytes;
		size_t size;

		if (!(first & 1) && likely(first > EXTENDED)) {
			loop->bits = align_bits(first);
			loop->at++;
			return true;
		}
		if ((first & TIP_MASK) == TIP)
			return first >> 5 != pt_ipc_suppressed;
		if ((uint16_t)bytes == LONG_TNT && bytes >> 17) {
			loop->bits = align_bits(bytes >> 16 << 1);
			loop->at += sizeof(bytes);
			return true;
		}
		if (first == PAD) {
			loop->at++;
			continue;
		}
		size = read_timing(walk, packets, loop->at);
		if (!size)
			return false;
		loop->at += size;
		loop->untimed_insns = 0;
	}
	return false;
}

/* Gives the pending time to the edges from @token on. Returns where they go. */
static uint32_t *apply_time(struct pt_walk *walk, uint32_t *token)
{
	struct trace_chunk *chunk = walk->flow.chunk;

	chunk->token_count = token - chunk->tokens;
	pt_walk__apply_time(walk);
	flow__add_tick(&walk->flow);
	return chunk->tokens + chunk->token_count;
}

/* Returns false if the decoder must pause. */
INLINE bool pass_time(struct loop *loop, struct pt_walk *walk)
{
	loop->token = apply_time(walk, loop->token);
	return flow__has_room(&walk->flow);
}

/* Pushes nothing if @address is 0. That takes no branch, since the ring has room to spare. */
INLINE void push_return(struct loop *loop, struct pt_walk *walk, uint64_t address)
{
	walk->returns[loop->return_top % RETURN_RING_SIZE] = address;
	loop->return_top += address != 0;
	loop->return_count += address != 0;
	loop->return_count = min(loop->return_count, RETURN_STACK_SIZE);
}

INLINE enum progress take_conditional(struct loop *loop, struct pt_walk *walk,
				      const struct node *node)
{
	struct workspace *workspace = walk->flow.workspace;
	uint64_t taken = loop->bits >> 63;
	uint32_t next = node->next[taken];

	if (unlikely(loop->bits == NO_BITS))
		return STOPS_AT_LAST;
	if (unlikely(!next)) {
		next = pt_graph__link(workspace, loop->number, taken);
		loop->nodes = workspace->graph->nodes.items;
		node = &loop->nodes[loop->number];
		if (!next)
			return STOPS_AT_LAST;
	}
	*loop->token = node->edges[node->direct_count];
	loop->token += taken;
	loop->bits <<= 1;
	loop->number = next;
	return GOES_ON;
}

/* Takes the indirect branch that ends the node. False if it is not an edge. */
INLINE bool go_to(struct loop *loop, struct pt_walk *walk, uint64_t to)
{
	struct workspace *workspace = walk->flow.workspace;
	struct memo_key key = pt_graph__target_key(loop->number, to);
	const struct memo_slot *slot = memo__find(&workspace->graph->targets, key);

	if (unlikely(!slot->node)) {
		bool added = pt_graph__add_target(workspace, loop->number, to);

		loop->nodes = workspace->graph->nodes.items;
		if (!added)
			return false;
		slot = memo__find(&workspace->graph->targets, key);
	}
	*loop->token++ = slot->edge;
	loop->number = slot->node;
	return true;
}

INLINE enum progress take_compressed_return(struct loop *loop, struct pt_walk *walk)
{
	if (unlikely(!loop->return_count || !(loop->bits >> 63)))
		return STOPS_AT_LAST;
	if (!go_to(loop, walk, walk->returns[(loop->return_top - 1) % RETURN_RING_SIZE]))
		return STOPS_AT_LAST;
	loop->return_top--;
	loop->return_count--;
	loop->bits <<= 1;
	return GOES_ON;
}

/* The TIP may come before the TNT bits are used up: see walk_indirect(). */
INLINE bool take_tip(struct loop *loop, struct pt_walk *walk, struct pt_packets *packets)
{
	unsigned int form;
	uint64_t to;

	if (unlikely(loop->at >= loop->end || (*loop->at & TIP_MASK) != TIP))
		return false;
	form = *loop->at >> 5;
	if (unlikely(!pt_ip__size(form)))
		return false;
	to = pt_ip__expand(packets->last_ip, form, load(loop->at + 1));
	if (!go_to(loop, walk, to))
		return false;
	packets->last_ip = to;
	walk->enabled = true;
	loop->at += 1 + pt_ip__size(form);
	return true;
}

INLINE enum progress take_indirect(struct loop *loop, struct pt_walk *walk,
				   struct pt_packets *packets, const struct node *node)
{
	enum node_kind kind = node->kind;
	uint64_t return_to = node->indirect_return_to;

	if (kind == NODE_RETURN && loop->bits != NO_BITS)
		return take_compressed_return(loop, walk);
	if (!take_tip(loop, walk, packets))
		return STOPS_AT_LAST;
	if (kind == NODE_INDIRECT_CALL) {
		push_return(loop, walk, return_to);
	} else if (kind == NODE_RETURN && loop->return_count) {
		loop->return_top--;
		loop->return_count--;
	}
	return GOES_ON;
}

INLINE enum progress take_node(struct loop *loop, struct pt_walk *walk, struct pt_packets *packets)
{
	const struct node *node = &loop->nodes[loop->number];

	if (loop->bits == NO_BITS && !read_packets(loop, walk, packets))
		return STOPS_AT_START;
	if (unlikely(loop->token >= loop->token_end))
		return STOPS_AT_START;
	if (unlikely(walk->time_pending) &&
	    walk->flow.workspace->graph->details.items[loop->number].is_generated &&
	    !pass_time(loop, walk))
		return STOPS_AT_START;

	memcpy(loop->token, node->edges, NODE_MAX_DIRECT * sizeof(*node->edges));
	loop->token += node->direct_count;
	loop->untimed_insns += node->insns;
	push_return(loop, walk, node->return_to);
	if (unlikely(node->kind == NODE_DIRECT)) {
		loop->number = node->next[0];
		return GOES_ON;
	}

	if (unlikely(walk->time_pending) && !pass_time(loop, walk))
		return STOPS_AT_LAST;
	if (node->kind == NODE_CONDITIONAL)
		return take_conditional(loop, walk, node);
	return take_indirect(loop, walk, packets, node);
}

/* The end of the bytes at which the loop may find a packet. */
static const uint8_t *readable_end(const struct window *window, uint64_t stop_at)
{
	uint64_t consumed = window__consumed(window), left = window__left(window);

	if (left < READ_AHEAD || consumed >= stop_at)
		return window->bytes + window->at;
	return window->bytes + window->at + min(left - READ_AHEAD, stop_at - consumed);
}

/* Puts the loop's state back where the block-by-block walk keeps it. */
INLINE void leave(const struct loop *loop, enum progress progress, struct pt_walk *walk,
		  struct pt_packets *packets)
{
	struct flow *flow = &walk->flow;
	const struct node_details *details = &flow->workspace->graph->details.items[loop->number];
	unsigned int unused_bits = __builtin_ctzll(loop->bits) + 1;

	flow->at = progress == STOPS_AT_LAST ? details->last : details->start;
	flow->chunk->token_count = loop->token - flow->chunk->tokens;
	flow__drop_unused_tick(flow);
	packets->window.at = loop->at - packets->window.bytes;
	walk->untimed_insns = loop->untimed_insns -
			      (progress == STOPS_AT_LAST ? details->last_insns : 0);
	walk->return_top = loop->return_top;
	walk->return_count = loop->return_count;
	walk->tnt_count = 64 - unused_bits;
	walk->tnt = walk->tnt_count ? loop->bits >> unused_bits : 0;
	pt_walk__set_goal(walk, walk->tnt_count ? GOAL_TNT : GOAL_NONE, 0);
}

void pt_fast__follow(struct pt_walk *walk, struct pt_packets *packets)
{
	struct flow *flow = &walk->flow;
	uint32_t number = pt_graph__node(flow->workspace, &flow->at);
	enum progress progress;
	struct loop loop;

	if (!number)
		return;
	flow__add_tick(flow);
	loop = (struct loop){
		.at = packets->window.bytes + packets->window.at,
		.end = readable_end(&packets->window, flow->decoder.stop_at),
		.token = flow->chunk->tokens + flow->chunk->token_count,
		.token_end = flow->chunk->tokens + flow->chunk->token_limit,
		.nodes = flow->workspace->graph->nodes.items,
		.number = number,
		.bits = (walk->tnt << 1 | 1) << (63 - walk->tnt_count),
		.untimed_insns = walk->untimed_insns,
		.return_top = walk->return_top,
		.return_count = walk->return_count,
	};
	do
		progress = take_node(&loop, walk, packets);
	while (likely(progress == GOES_ON));
	leave(&loop, progress, walk, packets);
}
