/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PT leaves out all that the code itself tells. Each packet that says something
 * of the flow sets a goal, and the walk follows the code, a block at a time,
 * until the goal is used up.
 *
 * A timing packet dates the packet after it, not the direct branches that lead
 * there. So its time is held back until the walk needs that packet.
 */
#pragma once

#include "decode/flow.h"
#include "decode/pt/pt_time.h"

/* Hardware compresses a return only if its call is among the last 64. */
#define RETURN_STACK_SIZE 256

enum pt_goal {
	GOAL_NONE, /* read a packet */
	GOAL_TNT, /* spend the taken/not-taken bits */
	GOAL_TIP, /* the next indirect branch goes to the goal's ip */
	GOAL_DISABLE, /* and tracing ends there */
	GOAL_FUP, /* reach the goal's ip */
};

struct pt_walk {
	struct flow flow;
	enum pt_goal goal;
	uint64_t goal_ip;
	uint64_t tnt; /* the next bit is bit tnt_count - 1 */
	unsigned int tnt_count;

	uint64_t returns[RETURN_STACK_SIZE];
	unsigned int return_top, return_count;

	/* To notice a loop of direct jumps, which no packet would ever end. */
	uint64_t jumps, marked_ip;

	struct pt_time time;
	uint64_t untimed_insns; /* since the last timing packet */
	uint64_t time_before; /* just after a pause, the time up to it; else 0 */
	uint32_t held_cycles;
	bool time_is_held;
	bool leaves_kernel; /* at the goal */
	bool placed_silently; /* the branch that begins the trace is still to be written */
};

static inline void pt_walk__aim(struct pt_walk *walk, enum pt_goal goal, uint64_t ip)
{
	walk->goal = goal;
	walk->goal_ip = ip;
	walk->jumps = 0;
}

/*
 * Walks until the goal is GOAL_NONE, the chunk is full or the time has moved.
 * Returns 0, or an enum trace_fault.
 */
int pt_walk__run(struct pt_walk *walk);
void pt_walk__release_time(struct pt_walk *walk);
void pt_walk__begin(struct pt_walk *walk, uint64_t ip);
void pt_walk__lose(struct pt_walk *walk, enum trace_fault fault);
