// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/code/cache.h"

#include <sys/mman.h>

#define HASH_TABLE_SIZE (PC_HASH_SIZE * sizeof(uint32_t))
#define TABLES_PER_SET 3
#define HASH_TABLES (2 * TABLES_PER_SET)

/* Typical code fills all tables at about the same time. */
#define CODE_PER_LABEL 64
#define CODE_PER_POINT 16
#define CODE_PER_EXIT 128

static size_t stubs_size(size_t code_size)
{
	return page_up(ROUTINES_SIZE + code_size / CODE_PER_EXIT * STUB_SIZE);
}

size_t cache__memory_size(size_t code_size)
{
	return HASH_TABLES * HASH_TABLE_SIZE + stubs_size(code_size) + code_size +
	       code_size / CODE_PER_LABEL * sizeof(struct label) +
	       code_size / CODE_PER_POINT * sizeof(struct point) +
	       code_size / CODE_PER_EXIT * sizeof(struct exit);
}

static uint32_t *hash_tables(const struct cache *cache)
{
	return (uint32_t *)(cache->code - HASH_TABLES * HASH_TABLE_SIZE);
}

void cache__set_muted(struct cache *cache, bool muted)
{
	cache->muted = muted;
	cache->jump_pads = hash_tables(cache) + (muted ? TABLES_PER_SET * PC_HASH_SIZE : 0);
	cache->call_pads = cache->jump_pads + PC_HASH_SIZE;
	cache->buckets = cache->call_pads + PC_HASH_SIZE;
}

bool cache__init(struct cache *cache, uint8_t *memory, size_t code_size)
{
	cache->code = memory + HASH_TABLES * HASH_TABLE_SIZE;
	cache__set_muted(cache, false);
	cache->stubs = ROUTINES_SIZE;
	cache->blocks = cache->used = stubs_size(code_size);
	cache->size = cache->blocks + code_size;

	cache->labels.items = (struct label *)(cache->code + cache->size);
	cache->labels.capacity = code_size / CODE_PER_LABEL;
	cache->points.items = (struct point *)(cache->labels.items + cache->labels.capacity);
	cache->points.capacity = code_size / CODE_PER_POINT;
	cache->exits.items = (struct exit *)(cache->points.items + cache->points.capacity);
	cache->exits.capacity = code_size / CODE_PER_EXIT;
	return !system_call(SYS_mprotect, cache->code, cache->size,
			    PROT_READ | PROT_WRITE | PROT_EXEC);
}

void cache__flush(struct cache *cache)
{
	/* The kernel refuses this for memory that mlockall() has locked. */
	if (system_call(SYS_madvise, hash_tables(cache), HASH_TABLES * HASH_TABLE_SIZE,
			MADV_DONTNEED))
		memset(hash_tables(cache), 0, HASH_TABLES * HASH_TABLE_SIZE);
	cache->used = cache->blocks;
	cache->labels.count = cache->points.count = 0;
	cache->exits.count = EXIT_FIXED_COUNT;
	cache->has_generated_code = false;
	cache->flushes++;
}

bool cache__has_room_for_block(const struct cache *cache)
{
	return cache->size - cache->used >= BLOCK_CODE_MAX &&
	       cache->labels.capacity - cache->labels.count >= BLOCK_EXITS_MAX &&
	       cache->points.capacity - cache->points.count >= BLOCK_POINTS_MAX &&
	       cache->exits.capacity - cache->exits.count >= BLOCK_EXITS_MAX;
}

/* Neighbours in the program share cache lines and pages of the table. */
static uint32_t *bucket_of(const struct cache *cache, uint64_t pc)
{
	return &cache->buckets[pc / 8 % PC_HASH_SIZE];
}

uint32_t cache__find(const struct cache *cache, uint64_t pc, enum entry_kind kind)
{
	for (uint32_t next = *bucket_of(cache, pc); next;) {
		const struct label *label = &cache->labels.items[next - 1];

		if (label->key == pc * ENTRY_KINDS + kind)
			return label->offset;
		next = label->next;
	}
	return 0;
}

void cache__add_label(struct cache *cache, uint64_t pc, enum entry_kind kind, uint32_t offset)
{
	uint32_t *bucket = bucket_of(cache, pc);

	cache->labels.items[cache->labels.count++] = (struct label){ pc * ENTRY_KINDS + kind,
								     offset, *bucket };
	*bucket = cache->labels.count;
}

const struct point *cache__point_at(const struct cache *cache, uint32_t offset)
{
	uint32_t low = 0, high = cache->points.count;

	while (high - low > 1) {
		uint32_t middle = low + (high - low) / 2;

		if (cache->points.items[middle].offset <= offset)
			low = middle;
		else
			high = middle;
	}
	return &cache->points.items[low];
}

void cache__link(struct cache *cache, uint32_t link, uint32_t target)
{
	int32_t displacement = target - (link + sizeof(displacement));

	memcpy(cache->code + link, &displacement, sizeof(displacement));
}
