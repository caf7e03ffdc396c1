/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the delivering thread keeps for each edge: its count, and its rule for the call
 * stacks. An edge belongs to the addresses of one process, so a recording of many
 * processes has ever more of them. Now and then their counts move to the executed
 * ranges, which are the same for all processes, and the edges are forgotten.
 */
#pragma once

#include "calls/steps.h"
#include "machine/edge_table.h"
#include "session/executed.h"

/* All zeros is an empty one. */
struct edge_counts {
	struct step_rule *rules; /* by token */
	size_t capacity;
	struct known_calls known; /* their repeats are not yet in the rules' counts */
	size_t taken; /* the edges whose count is not 0 */
	struct executed executed; /* without the counts that are still in the rules */
};

/* Makes room for the tokens below @token_count. 0 or -ENOMEM. */
int edge_counts__reserve(struct edge_counts *counts, size_t token_count);
/* Brings the totals and the executed ranges up to date, and forgets the rules. 0 or -ENOMEM. */
int edge_counts__collect(struct edge_counts *counts, const struct edge_table *edges,
			 struct call_tree *tree);
void edge_counts__free(struct edge_counts *counts);

static inline void edge_counts__add(struct edge_counts *counts, uint32_t number,
				    const struct edge *edge)
{
	struct step_rule *rule = &counts->rules[number];

	if (likely(rule->count++))
		return;
	step_rule__init(rule, &edge->branch);
	counts->taken++;
}
