// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/x86/code_cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define VIEW_SIZE (sizeof(struct code_slot) << CODE_VIEW_BITS)
/* A block also ends at bytes that do not decode. A patch just past its end can make them valid. */
#define LONGEST_INSTRUCTION 15

struct known_block {
	struct block block;
	uint32_t code_version; /* the dso's, when the block was decoded */
};

void code_cache__init(struct code_cache *cache)
{
	*cache = (struct code_cache){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

void code_cache__free(struct code_cache *cache)
{
	hash__free(&cache->blocks);
	arena__free(&cache->memory);
}

/* If memory runs out, the block is not cached, and will be decoded again. */
static void keep(struct code_cache *cache, struct known_block *known, const struct block *block)
{
	struct dso *dso = block->start.symbol->dso;

	if (!known) {
		known = arena__alloc(&cache->memory, sizeof(*known));
		if (!known || hash__put(&cache->blocks, (uintptr_t)dso,
					location__address(block->start), known))
			return;
	}
	*known = (struct known_block){ *block, dso__code_version(dso) };
}

static struct block find_block(struct code_cache *cache, struct location start, uint64_t limit)
{
	struct dso *dso = start.symbol->dso;
	struct known_block *known;
	struct block block;

	pthread_mutex_lock(&cache->lock);
	known = hash__find(&cache->blocks, (uintptr_t)dso, location__address(start));
	if (known && known->code_version == dso__code_version(dso) &&
	    known->block.start.symbol == start.symbol && known->block.size <= limit) {
		block = known->block;
	} else {
		block = block__decode(&(struct code){ .dso = dso }, start, limit);
		if (block.size)
			keep(cache, known, &block);
	}
	pthread_mutex_unlock(&cache->lock);
	return block;
}

/* The cache is shared by all processes, so a block that this one has patched stays out of it. */
static struct block block_of_thread(const struct code_view *view, uint64_t ip,
				    struct location start, uint64_t limit)
{
	struct code code = thread__code(view->thread, ip, start);
	struct block block = find_block(view->cache, start, limit);

	if (code__is_patched(&code, location__address(start), block.size + LONGEST_INSTRUCTION))
		return block__decode(&code, start, limit);
	return block;
}

int code_view__init(struct code_view *view, struct code_cache *cache)
{
	*view = (struct code_view){ .cache = cache, .slots = aligned_alloc(VIEW_SIZE, VIEW_SIZE) };
	if (!view->slots)
		return -ENOMEM;
	/* Lookups land all over the table, and with small pages most would miss the TLB. */
	madvise(view->slots, VIEW_SIZE, MADV_HUGEPAGE);
	memset(view->slots, 0, VIEW_SIZE);
	return 0;
}

void code_view__free(struct code_view *view)
{
	free(view->slots);
}

void code_view__look_at(struct code_view *view, const struct thread *thread)
{
	view->thread = thread;
	view->generation = thread__code_generation(thread);
}

void code_view__fill_slot(struct code_view *view, struct code_slot *slot, uint64_t ip)
{
	struct location start;
	uint64_t map_end;

	if (slot->ip == ip && slot->absent_generation == view->generation &&
	    slot->absent_epoch == view->cache->epoch)
		return;

	*slot = (struct code_slot){ .ip = ip };
	start = thread__resolve(view->thread, ADDRESS_ANY, ip, &map_end);
	if (start.symbol)
		slot->block = block_of_thread(view, ip, start, map_end - ip);
	if (slot->block.size) {
		slot->generation = view->generation;
	} else {
		slot->absent_generation = view->generation;
		slot->absent_epoch = view->cache->epoch;
	}
}
