// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/edge_counts.h"

#include <errno.h>
#include <string.h>

int edge_counts__reserve(struct edge_counts *counts, size_t token_count)
{
	size_t capacity = max(2 * counts->capacity, token_count);
	struct step_rule *rules;

	if (token_count <= counts->capacity)
		return 0;
	rules = aligned_alloc(sizeof(*rules), capacity * sizeof(*rules));
	if (!rules)
		return -ENOMEM;
	if (counts->capacity)
		memcpy(rules, counts->rules, counts->capacity * sizeof(*rules));
	memset(rules + counts->capacity, 0, (capacity - counts->capacity) * sizeof(*rules));
	rules[TOKEN_TICK].kind = RULE_TICK;
	free(counts->rules);
	counts->rules = rules;
	counts->capacity = capacity;
	return 0;
}

int edge_counts__collect(struct edge_counts *counts, const struct edge_table *edges,
			 struct call_tree *tree)
{
	known_calls__settle(&counts->known, counts->rules, tree);
	for (uint32_t number = FIRST_EDGE; number < counts->capacity; number++) {
		struct step_rule *rule = &counts->rules[number];
		const struct edge *edge;

		if (!rule->count)
			continue;
		edge = edge_table__edge(edges, number);
		if (executed__add(&counts->executed, &edge->code, &edge->branch, rule->count))
			return -ENOMEM;
		*rule = (struct step_rule){ 0 };
	}
	counts->taken = 0;
	return 0;
}

void edge_counts__free(struct edge_counts *counts)
{
	known_calls__free(&counts->known);
	free(counts->rules);
	executed__free(&counts->executed);
}
