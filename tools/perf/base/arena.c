// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/text.h"

#define FIRST_BLOCK_SIZE 1024
#define LARGEST_BLOCK_SIZE (1UL << 20)

struct arena_block {
	struct arena_block *older;
	char bytes[];
};

void *arena__alloc(struct arena *arena, size_t size)
{
	if (size > PTRDIFF_MAX)
		return NULL;
	size = (size + 7) & ~7UL;
	if (!arena->newest || size > arena->size - arena->used) {
		size_t usual = min(arena->size * 2 + FIRST_BLOCK_SIZE, LARGEST_BLOCK_SIZE);
		size_t block_size = max(size, usual);
		struct arena_block *block = calloc(1, sizeof(*block) + block_size);

		if (!block)
			return NULL;
		block->older = arena->newest;
		*arena = (struct arena){ .newest = block, .size = block_size };
	}
	arena->used += size;
	return arena->newest->bytes + arena->used - size;
}

char *arena__copy(struct arena *arena, const void *bytes, size_t size)
{
	char *copy = arena__alloc(arena, size + 1);

	if (copy && size)
		memcpy(copy, bytes, size);
	return copy;
}

char *arena__text(struct arena *arena, const void *bytes, size_t size)
{
	char *text = text__from_bytes(bytes, size);
	char *copy = text ? arena__copy(arena, text, strlen(text)) : NULL;

	free(text);
	return copy;
}

void arena__free(struct arena *arena)
{
	while (arena->newest) {
		struct arena_block *older = arena->newest->older;

		free(arena->newest);
		arena->newest = older;
	}
	*arena = (struct arena){ 0 };
}
