/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a scan asks of one column: a value within a range, and perhaps one of a list. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

#define CONDITION_FILTER_BITS 4096

struct condition {
	size_t column;
	int64_t low, high; /* both are included; nothing matches if @low is above @high */
	bool has_list;
	/* These two are valid if @has_list, from condition__end_list() on. */
	VECTOR(int64_t) list; /* ascending and distinct */
	uint64_t filter[CONDITION_FILTER_BITS / 64]; /* a bit for each value modulo their number */
};

/* These keep the memory of the list, so the condition must be all zeros or in use. */
void condition__set_range(struct condition *condition, size_t column, int64_t low, int64_t high);
void condition__start_list(struct condition *condition, size_t column);
/* Call this after pushing the values to the list, in any order. */
void condition__end_list(struct condition *condition);

/* The position of the list's first value that is at least @value; its length if none is. */
size_t condition__lower_bound(const struct condition *condition, int64_t value);
/* Whether any value from @low to @high matches. */
bool condition__overlaps(const struct condition *condition, int64_t low, int64_t high);

static inline bool condition__matches(const struct condition *condition, int64_t value)
{
	uint64_t bit = (uint64_t)value % CONDITION_FILTER_BITS;

	if (!condition->has_list)
		return (value >= condition->low) & (value <= condition->high);
	return (condition->filter[bit / 64] >> bit % 64 & 1) &&
	       condition__overlaps(condition, value, value);
}

/* Whether it allows only certain values; if so, gives them. */
static inline bool condition__values(const struct condition *condition, const int64_t **values,
				     size_t *count)
{
	*values = condition->has_list ? condition->list.items : &condition->low;
	*count = condition->has_list ? condition->list.count : 1;
	return condition->has_list || condition->low == condition->high;
}
