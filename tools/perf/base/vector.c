// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/vector.h"

#include <errno.h>
#include <string.h>

int vector__grow(void *items_address, size_t *capacity, size_t wanted, size_t item_size)
{
	size_t grown = max(wanted, *capacity * 2 + 4);
	void *items;

	memcpy(&items, items_address, sizeof(items));
	items = reallocarray(items, grown, item_size);
	if (!items)
		return -ENOMEM;
	memcpy(items_address, &items, sizeof(items));
	*capacity = grown;
	return 0;
}
