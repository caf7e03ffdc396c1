// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The inner loop of the PT decoder. It reads the few packets that make up nearly all of
 * a trace, and looks up a stride for them. It decides nothing
 * about the code: at whatever no stride can hold, it stops, and pt_walk.c goes on.
 *
 * The loop's state is in a local structure, and the helpers that take it are inlined,
 * so that it stays in registers.
 */
#include "decode/pt/pt_fast.h"

#include <string.h>

#include "decode/pt/pt_graph.h"
#include "decode/pt/pt_stride.h"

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
	struct stride *strides;
	uint64_t state; /* see pt_stride.h */
	uint64_t bits; /* the TNT bits from the top down, then a 1, then zeros */
	uint64_t last_ip;
	uint64_t untimed_insns;
	unsigned int return_top;
	int return_count;
};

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
			return pt_ip__size(first >> 5);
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

/* Adds the stride's edges, with the pending time among them. NULL if the decoder must pause. */
static uint32_t *add_edges_and_time(struct pt_walk *walk, const struct stride *stride,
				    uint32_t *token)
{
	struct flow *flow = &walk->flow;
	struct trace_chunk *chunk = flow->chunk;
	size_t before = stride->edges_before_time;

	memcpy(token, stride->edges, sizeof(stride->edges));
	if (before == STRIDE_KEEPS_TIME)
		return token + stride->edge_count;
	if (chunk->tick_count >= chunk->tick_limit ||
	    (walk->time.tsc &&
	     tsc_clock__time(&flow->config->clock, walk->time.tsc) >= flow->horizon))
		return NULL;
	chunk->token_count = token + before - chunk->tokens;
	pt_walk__apply_time(walk);
	flow__add_tick(flow);
	token = chunk->tokens + chunk->token_count;
	for (size_t i = before; i < stride->edge_count; i++)
		*token++ = stride->edges[i];
	return token;
}

/* This takes no branch: it writes past the top of the stack, where the ring has room to spare. */
INLINE void update_returns(struct loop *loop, struct pt_walk *walk, const struct stride *stride)
{
	int older = max(loop->return_count - stride->pop_count, 0);

	loop->return_top -= stride->pop_count;
	for (unsigned int i = 0; i < STRIDE_MAX_PUSHES; i++)
		walk->returns[(loop->return_top + i) % RETURN_RING_SIZE] = stride->pushes[i];
	loop->return_top += stride->push_count;
	loop->return_count = min(older, (int)RETURN_STACK_SIZE - stride->push_peak) +
			     stride->push_count;
}

/* @tip_size gets the size of the TIP packet, if the key has one. */
INLINE struct stride_key make_key(const struct loop *loop, const struct pt_walk *walk,
				  size_t *tip_size)
{
	struct stride_key key = { loop->state | loop->bits >> (63 - STRIDE_BITS), 0, 0 };

	if (loop->return_count)
		key.return_to = walk->returns[(loop->return_top - 1) % RETURN_RING_SIZE];
	if (loop->bits << (STRIDE_BITS + 1)) {
		key.state_and_bits |= 1;
	} else if ((*loop->at & TIP_MASK) == TIP && likely(loop->at < loop->end)) {
		unsigned int form = *loop->at >> 5;

		*tip_size = 1 + pt_ip__size(form);
		if (likely(*tip_size > 1))
			key.tip = pt_ip__expand(loop->last_ip, form, load(loop->at + 1));
	}
	return key;
}

INLINE bool take_stride(struct loop *loop, struct pt_walk *walk, const struct pt_packets *packets)
{
	const struct stride *stride;
	struct stride_key key;
	size_t tip_size = 0;

	if (loop->bits == NO_BITS && !read_packets(loop, walk, packets))
		return false;
	key = make_key(loop, walk, &tip_size);
	stride = stride__slot(loop->strides, key);
	if (unlikely(!stride__has_key(stride, key))) {
		stride = stride__find(walk->flow.workspace, key.state_and_bits, key.return_to,
				      key.tip);
		if (!stride)
			return false;
	}

	if (unlikely(walk->time_pending)) {
		uint32_t *token = add_edges_and_time(walk, stride, loop->token);

		if (!token)
			return false;
		loop->token = token;
	} else {
		memcpy(loop->token, stride->edges, sizeof(stride->edges));
		loop->token += stride->edge_count;
	}
	update_returns(loop, walk, stride);
	loop->untimed_insns += stride->insns;
	if (stride->uses_tip) {
		loop->at += tip_size;
		loop->last_ip = key.tip;
		walk->enabled = true;
	}
	loop->bits <<= stride->bits_used;
	loop->state = stride->next_state;
	return true;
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
INLINE void leave(const struct loop *loop, struct pt_walk *walk, struct pt_packets *packets)
{
	struct flow *flow = &walk->flow;
	unsigned int unused_bits = __builtin_ctzll(loop->bits) + 1;

	flow->at = flow->workspace->graph->nodes.items[stride__node(loop->state)].at;
	flow->chunk->token_count = loop->token - flow->chunk->tokens;
	flow__drop_unused_tick(flow);
	packets->window.at = loop->at - packets->window.bytes;
	packets->last_ip = loop->last_ip;
	walk->untimed_insns = loop->untimed_insns;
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
	struct loop loop;

	if (!number || !stride__prepare_cache(flow->workspace))
		return;
	flow__add_tick(flow);
	loop = (struct loop){
		.at = packets->window.bytes + packets->window.at,
		.end = readable_end(&packets->window, flow->decoder.stop_at),
		.token = flow->chunk->tokens + flow->chunk->token_count,
		.token_end = flow->chunk->tokens + flow->chunk->token_limit,
		.strides = flow->workspace->strides,
		.state = stride__state(flow->workspace->graph, number),
		.bits = (walk->tnt << 1 | 1) << (63 - walk->tnt_count),
		.last_ip = packets->last_ip,
		.untimed_insns = walk->untimed_insns,
		.return_top = walk->return_top,
		.return_count = (int)walk->return_count,
	};
	while (likely(loop.token < loop.token_end) && take_stride(&loop, walk, packets))
		continue;
	leave(&loop, walk, packets);
}
