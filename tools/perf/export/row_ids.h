/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Remembers the id of the row that each machine, thread, comm, dso and symbol
 * was given. They are known by address, since they outlive the export.
 */
#pragma once

#include "base/hash.h"
#include "machine/dso.h"

/* Every sample needs the ids of two symbols, so a direct-mapped cache stands before the hash. */
#define SYMBOL_CACHE_SIZE 4096

struct symbol_ids {
	const struct symbol *symbol; /* NULL in an unused cache slot, whose ids are 0 */
	uint32_t symbol_id, dso_id;
};

/* All zeros is an empty one. */
struct row_ids {
	struct hash by_address; /* uint32_t ids, which live in @memory */
	struct arena memory;
	struct symbol_ids symbol_cache[SYMBOL_CACHE_SIZE];
};

/* 0 if @entity has no row yet. */
uint32_t row_ids__find(const struct row_ids *ids, const void *entity);
int row_ids__add(struct row_ids *ids, const void *entity, uint32_t id);
void row_ids__free(struct row_ids *ids);

/* The one slot that may hold @symbol. */
static inline struct symbol_ids *row_ids__cache_slot(struct row_ids *ids,
						     const struct symbol *symbol)
{
	return &ids->symbol_cache[hash__mix((uintptr_t)symbol, 0) % SYMBOL_CACHE_SIZE];
}
