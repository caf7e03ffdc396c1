/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * A binary search: the least @index below @count at which @condition holds, or else @count.
 * The condition must hold at every later index too. This declares @index, with the type of @count.
 *
 *	size_t at = first_where(i, list->count, list->items[i].key >= key);
 */
#define first_where(index, count, condition)                                \
	({                                                                  \
		__typeof__((count) + 0) low_ = 0, high_ = (count);          \
                                                                            \
		while (low_ < high_) {                                      \
			__typeof__(low_) index = low_ + (high_ - low_) / 2; \
                                                                            \
			if (condition)                                      \
				high_ = (index);                            \
			else                                                \
				low_ = (index) + 1;                         \
		}                                                           \
		low_;                                                       \
	})
