/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Numbers the edges of a trace, for all decoding threads. Equal edges get the same
 * number. Which number that is depends on the threads' timing, so no result may
 * depend on it.
 */
#pragma once

#include <pthread.h>

#include "base/hash.h"
#include "machine/edge.h"

#define EDGES_PER_PAGE 1024
#define MAX_EDGES (1 << 22)

struct edge_table {
	pthread_mutex_t lock; /* guards count and by_content */
	uint32_t count; /* every number so far is below this */
	struct hash by_content;
	uint32_t epoch; /* grows each time the table is cleared, and numbers are used again */
	struct numbered_edge {
		struct edge edge;
		uint32_t number;
	} * pages[MAX_EDGES / EDGES_PER_PAGE]; /* edges never move, so readers need no lock */
};

void edge_table__init(struct edge_table *table);
/* Forgets all edges, and frees their memory. No other thread may be using the table. */
void edge_table__clear(struct edge_table *table);

/* Finds or adds the edge. Returns its number, or 0 if there is no room. */
uint32_t edge_table__number(struct edge_table *table, const struct edge *edge);
uint32_t edge_table__count(struct edge_table *table);

static inline const struct edge *edge_table__edge(const struct edge_table *table, uint32_t number)
{
	return &table->pages[number / EDGES_PER_PAGE][number % EDGES_PER_PAGE].edge;
}
