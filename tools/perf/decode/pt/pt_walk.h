/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PT records only what the code cannot tell: the direction of conditional branches and
 * the targets of indirect ones. Each such packet sets a goal, and the walk follows the
 * code, a block at a time, until the goal is reached.
 *
 * A timing packet gives the time of the packet after it, not that of the direct branches
 * on the way there. So the new time stays pending until the walk reaches the instruction
 * that this packet is about. The walk then pauses, since the time may pass the horizon.
 */
#pragma once

#include "decode/flow.h"
#include "decode/pt/pt_time.h"

/* Hardware compresses a return only if its call is among the last 64. */
#define RETURN_STACK_SIZE 256U
/* Larger than the stack, so that the entries just past the top are never in use. */
#define RETURN_RING_SIZE (2 * RETURN_STACK_SIZE)

enum pt_goal {
	GOAL_NONE, /* the next packet must be read */
	GOAL_TNT, /* use up the taken/not-taken bits */
	GOAL_TIP, /* take the next indirect branch, which goes to goal_ip */
	GOAL_DISABLE, /* take the next branch that can go to goal_ip; tracing ends there */
	GOAL_FUP, /* reach goal_ip without a branch that needs a packet */
};

/* A new field belongs in pt_walk__save_state() too. */
struct pt_walk {
	struct flow flow;
	bool enabled; /* the CPU is tracing, whether or not we can follow it */
	enum pt_goal goal; /* GOAL_NONE unless the flow has an ip */
	uint64_t goal_ip; /* valid for GOAL_TIP, GOAL_DISABLE (0 if unknown) and GOAL_FUP */
	uint64_t tnt; /* the next bit is bit tnt_count - 1 */
	unsigned int tnt_count; /* above 0 for GOAL_TNT, and while a deferred TIP is awaited */

	/* A ring of return addresses, for compressed returns. */
	uint64_t returns[RETURN_RING_SIZE];
	unsigned int return_top; /* modulo the ring's size, the index of the next push */
	unsigned int return_count; /* valid entries, at most RETURN_STACK_SIZE */

	/* To notice a loop of direct jumps, which no packet would ever end. */
	uint64_t jumps; /* direct branches since the last one that used a packet */
	uint64_t loop_mark; /* the target of one of them; valid if jumps > 0 */

	struct pt_time time;
	uint64_t untimed_insns; /* since the last timing packet */
	uint64_t time_before; /* for the block after a pause, the time before the pause; else 0 */
	uint32_t pending_cycles; /* from timing packets, not yet added to the flow */
	bool time_pending; /* time is newer than the flow's */
	bool leaves_kernel; /* the branch at the goal goes from the kernel to user space */
	bool begin_pending; /* the flow has an ip, but its "trace begin" branch is not written yet */
};

static inline bool pt_block__needs_packet(const struct block *block)
{
	return (block->flags & BRANCH_CONDITIONAL) || (block->traits & TRAIT_INDIRECT);
}

/* Of a direct branch, where the block starts at @ip. */
static inline uint64_t pt_block__target(const struct block *block, uint64_t ip)
{
	return ip + block->size + block->displacement;
}

/* A call of the very next instruction only reads the ip, and the CPU does not count it. */
static inline bool pt_block__pushes_return(const struct block *block)
{
	return block->flags == (BRANCH | BRANCH_CALL) &&
	       (block->displacement || (block->traits & TRAIT_INDIRECT));
}

/*
 * Generated code must be read at the new time, since a record before then may replace its
 * bytes. But where syncs mark that, it ran before the new time, and must keep its old bytes.
 */
static inline bool pt_block__may_be_stale(const struct block *block,
					  const struct trace_config *config)
{
	const struct dso *dso = block->start.symbol->dso;

	return dso->is_written && !dso->is_kernel && !config->syncs_for_code;
}

static inline void pt_walk__set_goal(struct pt_walk *walk, enum pt_goal goal, uint64_t ip)
{
	walk->goal = goal;
	walk->goal_ip = ip;
	walk->jumps = 0;
}

/*
 * Walks until the goal is GOAL_NONE, the chunk is full or the time has moved.
 * Returns 0, or an enum trace_fault.
 */
int pt_walk__advance(struct pt_walk *walk);
/* Takes in a timing packet. Its time is then pending. @reference is as for pt_time__update(). */
void pt_walk__read_time(struct pt_walk *walk, const struct pt_packet *packet, uint64_t reference);
/* Gives the pending time and cycles to the flow. */
void pt_walk__apply_time(struct pt_walk *walk);
/* Tracing starts at @ip. */
void pt_walk__begin(struct pt_walk *walk, uint64_t ip);
/* Reports the fault, and forgets the ip, the goal and the return addresses. */
void pt_walk__fault(struct pt_walk *walk, enum trace_fault fault);
/* Valid while the goal is GOAL_NONE. */
void pt_walk__save_state(const struct pt_walk *walk, struct decoder_state *state);
