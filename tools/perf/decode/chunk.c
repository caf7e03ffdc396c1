// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/chunk.h"

#include <errno.h>
#include <stdlib.h>

#include "base/macros.h"

#define TOKENS_PER_TICK 8
#define TOKENS_PER_ITEM 64

int trace_chunk__reset(struct trace_chunk *chunk, uint32_t token_limit)
{
	bool fits = token_limit <= chunk->capacity;

	if (!fits)
		trace_chunk__free(chunk);
	trace_chunk__empty(chunk);
	chunk->token_limit = token_limit;
	chunk->tick_limit = token_limit / TOKENS_PER_TICK;
	chunk->item_limit = token_limit / TOKENS_PER_ITEM;
	if (fits)
		return 0;
	chunk->capacity = token_limit;
	chunk->tokens = malloc((chunk->token_limit + CHUNK_SLACK) * sizeof(*chunk->tokens));
	chunk->ticks = malloc((chunk->tick_limit + CHUNK_SLACK) * sizeof(*chunk->ticks));
	chunk->items = malloc((chunk->item_limit + CHUNK_SLACK) * sizeof(*chunk->items));
	if (chunk->tokens && chunk->ticks && chunk->items)
		return 0;
	trace_chunk__free(chunk);
	return -ENOMEM;
}

void trace_chunk__free(struct trace_chunk *chunk)
{
	free(chunk->tokens);
	free(chunk->ticks);
	free(chunk->items);
	*chunk = (struct trace_chunk){ 0 };
}

double trace_chunk__fill(const struct trace_chunk *chunk)
{
	double tokens = (double)chunk->token_count / chunk->token_limit;
	double ticks = (double)chunk->tick_count / chunk->tick_limit;
	double items = (double)chunk->item_count / chunk->item_limit;

	return max(tokens, max(ticks, items));
}
