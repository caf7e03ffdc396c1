// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/format/index_stripe.h"

#include <errno.h>
#include <string.h>

void key_set__start(struct key_set *set)
{
	memset(set->recent, 0, sizeof(set->recent));
	set->keys.count = 0;
}

int index_stripe__encode(const struct index_pair *pairs, size_t count, struct packer *packer,
			 struct stripe_summary *summary)
{
	struct column_writer *stored = packer__add_columns(packer, INDEX_COLUMNS, count);
	struct index_pair last = { 0 };

	if (!stored)
		return -ENOMEM;
	stripe_summary__start(summary, count);
	for (size_t i = 0; i < count; last = pairs[i++]) {
		column__put(&stored[0], pairs[i].key - last.key);
		column__put(&stored[1], pairs[i].blob - last.blob);
		stripe_summary__include(summary, 0, pairs[i].key);
		stripe_summary__include(summary, 1, pairs[i].blob);
	}
	return 0;
}

int index_stripe__decode(struct stripe *stripe, struct unpacker *unpacker)
{
	if (stripe->rows > MAX_STRIPE_INDEX_ENTRIES)
		return -EBADMSG;
	for (size_t column = 0; column < INDEX_COLUMNS; column++) {
		struct column_reader *stored = unpacker__take_columns(unpacker, 1);
		int64_t *values = stripe__alloc(stripe, stripe->rows, sizeof(*values));
		uint64_t value = 0;

		if (!values)
			return -ENOMEM;
		for (size_t row = 0; row < stripe->rows; row++) {
			value += column__get(stored);
			values[row] = (int64_t)value;
			if (!column && row && values[row] < values[row - 1])
				return -EBADMSG;
		}
		stripe->columns[column].values = values;
	}
	return unpacker__check(unpacker);
}
