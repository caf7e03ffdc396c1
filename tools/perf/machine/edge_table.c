// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/edge_table.h"

#include <stdlib.h>

void edge_table__init(struct edge_table *table)
{
	*table = (struct edge_table){ .lock = PTHREAD_MUTEX_INITIALIZER, .count = FIRST_EDGE };
}

void edge_table__clear(struct edge_table *table)
{
	for (size_t page = 0; page * EDGES_PER_PAGE < table->count; page++) {
		free(table->pages[page]);
		table->pages[page] = NULL;
	}
	hash__free(&table->by_content);
	table->count = FIRST_EDGE;
	table->epoch++;
}

static bool same_location(struct location a, struct location b)
{
	return a.symbol == b.symbol && a.offset == b.offset;
}

static bool same_edge(const struct edge *first, const struct edge *second)
{
	const struct branch *a = &first->branch, *b = &second->branch;

	return a->from == b->from && a->to == b->to && same_location(a->source, b->source) &&
	       same_location(a->target, b->target) && a->insns == b->insns &&
	       a->flags == b->flags && a->traits == b->traits && a->length == b->length &&
	       same_location(first->code.start, second->code.start) &&
	       first->code.size == second->code.size;
}

static uint64_t digest_location(uint64_t digest, struct location location)
{
	return hash__mix(hash__mix(digest, (uintptr_t)location.symbol), location.offset);
}

/* Of everything but the branch's source address. */
static uint64_t digest_edge(const struct edge *edge)
{
	const struct branch *branch = &edge->branch;
	uint64_t digest = hash__mix(branch->to, (uint64_t)edge->code.size << 32 | branch->insns);

	digest = hash__mix(digest, (uint64_t)branch->length << 32 | (uint32_t)branch->flags << 16 |
					   branch->traits);
	digest = digest_location(digest, branch->source);
	digest = digest_location(digest, branch->target);
	return digest_location(digest, edge->code.start);
}

static uint32_t add_edge(struct edge_table *table, const struct edge *edge, uint64_t digest)
{
	struct numbered_edge **page, *added;

	if (table->count == MAX_EDGES)
		return 0;
	page = &table->pages[table->count / EDGES_PER_PAGE];
	if (!*page)
		*page = malloc(EDGES_PER_PAGE * sizeof(**page));
	if (!*page)
		return 0;
	added = &(*page)[table->count % EDGES_PER_PAGE];
	*added = (struct numbered_edge){ *edge, table->count };
	if (hash__put(&table->by_content, edge->branch.from, digest, added))
		return 0;
	return table->count++;
}

uint32_t edge_table__number(struct edge_table *table, const struct edge *edge)
{
	uint64_t digest = digest_edge(edge);
	const struct numbered_edge *known;
	uint32_t number;

	pthread_mutex_lock(&table->lock);
	known = hash__find(&table->by_content, edge->branch.from, digest);
	if (known)
		number = same_edge(&known->edge, edge) ? known->number : 0;
	else
		number = add_edge(table, edge, digest);
	pthread_mutex_unlock(&table->lock);
	return number;
}

uint32_t edge_table__count(struct edge_table *table)
{
	uint32_t count;

	pthread_mutex_lock(&table->lock);
	count = table->count;
	pthread_mutex_unlock(&table->lock);
	return count;
}
