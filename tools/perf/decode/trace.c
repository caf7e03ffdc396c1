// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/trace.h"

#include <assert.h>
#include <string.h>

void decoder_state__add(struct decoder_state *state, const uint64_t *words, size_t count)
{
	assert(state->count + count <= ARRAY_SIZE(state->words));
	memcpy(state->words + state->count, words, count * sizeof(*words));
	state->count += count;
}

bool decoder_state__equals(const struct decoder_state *a, const struct decoder_state *b)
{
	return a->count == b->count && !memcmp(a->words, b->words, a->count * sizeof(*a->words));
}
