/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The index says which stripes have a given value in a column, where a range would
 * say little: a thread, a function, a call path, or a call's parent. A parent_id
 * that is within the stripe's own range of ids is left out, since the directory finds it.
 *
 * A stripe of the index has two columns: the key less the key before, and the blob
 * id less the one before.
 */
#pragma once

#include "compact/format/stripe.h"
#include "compact/format/columns.h"

struct index_pair {
	int64_t key, blob;
};

/* Whether the index has keys for this column of TABLE_SAMPLES or TABLE_CALLS. */
static inline bool index__has_column(enum table_id table, size_t column)
{
	if (table == TABLE_CALLS)
		return column == CALL_COLUMN(thread_id) || column == CALL_COLUMN(call_path_id) ||
		       column == CALL_COLUMN(parent_call_path_id) ||
		       column == CALL_COLUMN(parent_id);
	return column == SAMPLE_COLUMN(evsel_id) || column == SAMPLE_COLUMN(thread_id) ||
	       column == SAMPLE_COLUMN(symbol_id) || column == SAMPLE_COLUMN(to_symbol_id) ||
	       column == SAMPLE_COLUMN(call_path_id);
}

/* Values that differ only in their top byte share a key, which only costs a needless look. */
static inline int64_t index__key(enum table_id table, size_t column, int64_t value)
{
	uint64_t prefix = (table == TABLE_CALLS ? 0x20 : 0) + column;

	return (int64_t)(prefix << 56 | ((uint64_t)value & ((1ULL << 56) - 1)));
}

#define RECENT_KEYS 4096

/* Collects the keys of one stripe. All zeros is a new one. */
struct key_set {
	VECTOR(int64_t) keys; /* in no order, and with a few repeats */
	int64_t recent[RECENT_KEYS]; /* a direct-mapped cache of those, or 0, which is no key */
	bool out_of_memory; /* a key could not be added */
};

void key_set__start(struct key_set *set);

static inline void key_set__add(struct key_set *set, int64_t key)
{
	int64_t *recent = &set->recent[((uint64_t)key + ((uint64_t)key >> 48)) % RECENT_KEYS];

	if (likely(*recent == key))
		return;
	*recent = key;
	if (vector__push(&set->keys, key))
		set->out_of_memory = true;
}

int index_stripe__encode(const struct index_pair *pairs, size_t count, struct packer *packer,
			 struct stripe_summary *summary);
/* @stripe->rows is set already. -EBADMSG if the blob is malformed. */
int index_stripe__decode(struct stripe *stripe, struct unpacker *unpacker);
