// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/read/condition.h"

#include <string.h>

#include "base/search.h"

void condition__set_range(struct condition *condition, size_t column, int64_t low, int64_t high)
{
	condition->column = column;
	condition->low = low;
	condition->high = high;
	condition->has_list = false;
}

void condition__start_list(struct condition *condition, size_t column)
{
	condition__set_range(condition, column, INT64_MAX, INT64_MIN);
	condition->has_list = true;
	condition->list.count = 0;
}

static int compare_values(const void *a, const void *b)
{
	return three_way(*(const int64_t *)a, *(const int64_t *)b);
}

void condition__end_list(struct condition *condition)
{
	size_t kept = 0;

	vector__sort(&condition->list, compare_values);
	memset(condition->filter, 0, sizeof(condition->filter));
	vector__for_each(value, &condition->list) {
		uint64_t bit = (uint64_t)*value % CONDITION_FILTER_BITS;

		condition->filter[bit / 64] |= 1ULL << bit % 64;
		condition->low = min(condition->low, *value);
		condition->high = *value;
		if (!kept || *value != condition->list.items[kept - 1])
			condition->list.items[kept++] = *value;
	}
	condition->list.count = kept;
}

size_t condition__lower_bound(const struct condition *condition, int64_t value)
{
	return first_where(i, condition->list.count, condition->list.items[i] >= value);
}

bool condition__overlaps(const struct condition *condition, int64_t low, int64_t high)
{
	if (condition->low > high || condition->high < low || condition->low > condition->high)
		return false;
	/* The list's last value is at least @low, so the search finds one. */
	return !condition->has_list ||
	       condition->list.items[condition__lower_bound(condition, low)] <= high;
}
