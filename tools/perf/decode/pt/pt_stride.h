/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A stride is a path through several nodes of the graph, remembered as a whole. Its key
 * holds all that the path depends on: the first node, up to 8 TNT bits, the target of a
 * TIP that follows them at once, and the top return address. So one lookup decodes a TNT
 * packet, the TIP after it, and the direct branches in between.
 *
 * A stride may use only some of its bits, and leave its TIP. For one, it ends before a
 * compressed return that needs a deeper return address than its key has.
 */
#pragma once

#include "decode/workspace.h"

#define STRIDE_BITS 8
#define STRIDE_MAX_EDGES 12
#define STRIDE_MAX_PUSHES 2
#define STRIDE_KEEPS_TIME UINT8_MAX

#define STRIDE_CACHE_BITS 15

/*
 * A state says where a stride starts. From the top, it has the graph's serial number, the
 * node's number, and room for the TNT bits, a 1, and zeros.
 */
#define STATE_NODE_SHIFT (STRIDE_BITS + 1)

_Static_assert((uint64_t)MAX_NODES << STATE_NODE_SHIFT <= 1ULL << 32, "it fits below the serial");

struct stride_key {
	uint64_t state_and_bits;
	uint64_t return_to; /* the top of the return stack; 0 if that is empty */
	uint64_t tip; /* 0 if no TIP follows the bits */
};

struct stride {
	struct stride_key key; /* all zeros in an unused slot */
	uint64_t next_state;
	uint16_t insns; /* of the blocks that it passes */
	uint8_t bits_used;
	bool uses_tip;
	uint8_t edge_count;
	uint8_t edges_before_time; /* those that a pending time is not for; or STRIDE_KEEPS_TIME */

	/* It pops older return addresses, and then pushes its own. */
	uint8_t pop_count, push_count;
	uint8_t push_peak; /* the most of its own that were on the stack at once */
	uint64_t pushes[STRIDE_MAX_PUSHES];

	uint32_t edges[STRIDE_MAX_EDGES] __attribute__((aligned(64)));
};

static inline uint64_t stride__state(const struct graph *graph, uint32_t node)
{
	return (uint64_t)graph->serial << 32 | node << STATE_NODE_SHIFT;
}

static inline uint32_t stride__node(uint64_t state)
{
	return (uint32_t)state >> STATE_NODE_SHIFT;
}

/* The first place in the workspace's cache where the stride may be. */
static inline struct stride *stride__slot(struct stride *cache, struct stride_key key)
{
	uint64_t mixed = key.state_and_bits * 0x9e3779b97f4a7c15ULL +
			 (key.return_to + 3 * key.tip) * 0xc2b2ae3d27d4eb4fULL;

	return &cache[mixed >> (64 - STRIDE_CACHE_BITS)];
}

static inline bool stride__has_key(const struct stride *stride, struct stride_key key)
{
	return !((stride->key.state_and_bits ^ key.state_and_bits) |
		 (stride->key.return_to ^ key.return_to) | (stride->key.tip ^ key.tip));
}

/* Gives the workspace its cache of strides, if it has none. False when out of memory. */
bool stride__prepare_cache(struct workspace *workspace);
/*
 * For a stride that is not in its first place: finds it or makes it. NULL if the code or the
 * packets are unusual. The pointer is valid until the next call.
 */
const struct stride *stride__find(struct workspace *workspace, uint64_t state_and_bits,
				  uint64_t return_to, uint64_t tip);
