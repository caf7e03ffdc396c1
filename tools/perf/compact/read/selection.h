/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the rows of one stripe that meet some conditions. */
#pragma once

#include "compact/read/condition.h"
#include "compact/read/store.h"

/* All zeros is an empty one. The rows ascend. */
struct selection {
	size_t count;
	bool is_span; /* the rows are consecutive from @first, and are not in @rows */
	size_t first;
	VECTOR(uint32_t) rows;
};

int selection__find(struct selection *selection, struct cached_stripe *cached,
		    const struct stripe_summary *summary, const struct condition *conditions,
		    size_t condition_count);

static inline size_t selection__row(const struct selection *selection, size_t position)
{
	return selection->is_span ? selection->first + position : selection->rows.items[position];
}
